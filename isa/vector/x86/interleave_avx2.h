/* Between two to four vectors, and the 16-byte chunks of memory in which their lanes take turns. The shuffle
 * controls are written as arithmetic on a vector of byte numbers, which the compiler folds to constants. */
#pragma once

#include "isa/vector/x86/integer_lanes_avx2.h"

/* The bytes of one of three vectors that are in one chunk. A negative control gives zero. */
INLINE __m128i gather_third(__m128i bytes, int8_t chunk, int8_t member, Form f)
{
    int8_t width = (int8_t)(1 << f.size);
    HostBytes i = byte_numbers();
    HostBytes source = (i / width * 3 + member) * width + i % width - (int8_t)(16 * chunk);
    return _mm_shuffle_epi8(bytes, (__m128i)(source | (source > 15) | (i >= (int8_t)vec_bytes(f))));
}

/* The bytes of a chunk that come from one of three vectors. */
INLINE __m128i scatter_third(__m128i bytes, int8_t chunk, int8_t member, Form f)
{
    int8_t width = (int8_t)(1 << f.size);
    HostBytes i = byte_numbers(), element = (i + (int8_t)(16 * chunk)) / width;
    return _mm_shuffle_epi8(bytes, (__m128i)((element / 3 * width + i % width) | (element % 3 != member)));
}

/* Three short vectors fill only two chunks. */
INLINE __m128i gather_member(const __m128i *chunks, int8_t member, Form f)
{
    __m128i bytes = gather_third(chunks[0], 0, member, f) | gather_third(chunks[1], 1, member, f);
    if (vec_bytes(f) == 16)
        bytes |= gather_third(chunks[2], 2, member, f);
    return bytes;
}

INLINE __m128i scatter_members(const __m128i *members, int8_t chunk, Form f)
{
    return scatter_third(members[0], chunk, 0, f) | scatter_third(members[1], chunk, 1, f) |
           scatter_third(members[2], chunk, 2, f);
}

/* Interleaves the lanes of two vectors, in place. Two rounds of this interleave four. */
INLINE void zip_host_pair(__m128i *x, __m128i *y, Form f)
{
    __m128i a = *x, b = *y;
    switch (f.size) {
    case 0: *x = _mm_unpacklo_epi8(a, b), *y = _mm_unpackhi_epi8(a, b); break;
    case 1: *x = _mm_unpacklo_epi16(a, b), *y = _mm_unpackhi_epi16(a, b); break;
    case 2: *x = _mm_unpacklo_epi32(a, b), *y = _mm_unpackhi_epi32(a, b); break;
    default: *x = _mm_unpacklo_epi64(a, b), *y = _mm_unpackhi_epi64(a, b);
    }
}

/* From vectors to chunks, in place. */
INLINE void interleave_host_vectors(__m128i *v, unsigned count, Form f)
{
    if (count == 3) {
        __m128i first = scatter_members(v, 0, f), second = scatter_members(v, 1, f);
        v[2] = scatter_members(v, 2, f), v[1] = second, v[0] = first;
        return;
    }
    if (count == 4) {
        zip_host_pair(&v[0], &v[2], f);
        zip_host_pair(&v[1], &v[3], f);
        zip_host_pair(&v[2], &v[3], f);
    }
    zip_host_pair(&v[0], &v[1], f);
}

/* Gathers each vector's share of a chunk that holds whole structures. */
INLINE __m128i sort_by_member(__m128i bytes, int8_t count, Form f)
{
    int8_t width = (int8_t)(1 << f.size), share = (int8_t)(16 / count);
    HostBytes i = byte_numbers();
    if (width >= share)
        return bytes;
    return _mm_shuffle_epi8(bytes, (__m128i)((i % share / width * count + i / share) * width + i % width));
}

/* From chunks to vectors, in place, with zeros above the lanes. Each chunk is sorted by member, and the
 * chunks are then transposed. Those beyond the access must be zero. */
INLINE void deinterleave_host_vectors(__m128i *v, unsigned count, Form f)
{
    if (count == 3) {
        __m128i first = gather_member(v, 0, f), second = gather_member(v, 1, f);
        v[2] = gather_member(v, 2, f), v[1] = second, v[0] = first;
        return;
    }
#pragma GCC unroll 4
    for (unsigned chunk = 0; chunk < count * vec_bytes(f) / 16; chunk++)
        v[chunk] = sort_by_member(v[chunk], (int8_t)count, f);
    if (count == 4 && f.size < 3) {
        zip_host_pair(&v[0], &v[1], arranged(f, 2, 4));
        zip_host_pair(&v[2], &v[3], arranged(f, 2, 4));
    }
    if (count == 4) {
        __m128i second = v[1];
        v[1] = v[2], v[2] = second;
        zip_host_pair(&v[2], &v[3], arranged(f, 3, 2));
    }
    zip_host_pair(&v[0], &v[1], arranged(f, 3, 2));
}
