/* Interleaving as byte shuffles, after one look-up of the whole access. The shuffle controls are written as
 * arithmetic on a vector of byte numbers, which the compiler folds to constants. */
#pragma once

#include "isa/vector/structure.h"
#include "isa/vector/x86/lanes_avx2.h"

typedef int8_t ShuffleControl __attribute__((vector_size(16)));

INLINE ShuffleControl byte_numbers(void)
{
    return (ShuffleControl){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

/* The bytes of a register that come from one 16-byte chunk of memory. A negative control gives zero. */
INLINE __m128i gather_member(__m128i bytes, int8_t chunk, int8_t member, int8_t count, Form f)
{
    int8_t width = (int8_t)(1 << f.size);
    ShuffleControl i = byte_numbers();
    ShuffleControl source = (i / width * count + member) * width + i % width - (int8_t)(16 * chunk);
    return _mm_shuffle_epi8(bytes, (__m128i)(source | (source > 15) | (i >= (int8_t)vec_bytes(f))));
}

/* The bytes of a chunk of memory that come from one register. */
INLINE __m128i scatter_member(__m128i bytes, int8_t chunk, int8_t member, int8_t count, Form f)
{
    int8_t width = (int8_t)(1 << f.size);
    ShuffleControl i = byte_numbers(), element = (i + (int8_t)(16 * chunk)) / width;
    return _mm_shuffle_epi8(bytes,
                            (__m128i)((element / count * width + i % width) | (element % count != member)));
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

/* Interleaves two or four whole vectors, in place. */
INLINE void zip_host_vectors(__m128i *v, unsigned count, Form f)
{
    if (count == 2) {
        zip_host_pair(&v[0], &v[1], f);
        return;
    }
    zip_host_pair(&v[0], &v[2], f);
    zip_host_pair(&v[1], &v[3], f);
    zip_host_pair(&v[0], &v[1], f);
    zip_host_pair(&v[2], &v[3], f);
}

/* Where each chunk holds whole structures, it is sorted by member, and the chunks are then transposed. */
INLINE bool suits_transposing(unsigned count, Form f)
{
    return vec_bytes(f) == 16 && count != 3 && count << f.size <= 16;
}

INLINE __m128i sort_by_member(__m128i bytes, int8_t count, Form f)
{
    int8_t width = (int8_t)(1 << f.size), share = (int8_t)(16 / count);
    ShuffleControl i = byte_numbers();
    return _mm_shuffle_epi8(bytes, (__m128i)((i % share / width * count + i / share) * width + i % width));
}

INLINE void deinterleave_from(Cpu *cpu, const Op *op, const __m128i *memory, unsigned count, unsigned stride,
                              Form f)
{
    unsigned bytes = count * vec_bytes(f);
    __m128i members[MAX_STRUCTURE_MEMBERS] = {0};
#pragma GCC unroll 4
    for (unsigned chunk = 0; chunk < (bytes + 15) / 16; chunk++) {
        __m128i part =
            16 * chunk + 8 == bytes ? _mm_loadl_epi64(memory + chunk) : _mm_loadu_si128(memory + chunk);
        if (suits_transposing(count, f)) {
            members[chunk] = sort_by_member(part, (int8_t)count, f);
            continue;
        }
#pragma GCC unroll 4
        for (unsigned member = 0; member < count; member++)
            members[member] |= gather_member(part, (int8_t)chunk, (int8_t)member, (int8_t)count, f);
    }
    if (suits_transposing(count, f))
        zip_host_vectors(members, count, arranged(f, count == 2 ? 3 : 2, count));
#pragma GCC unroll 4
    for (unsigned member = 0; member < count; member++)
        write_host_vec(cpu, list_slot(op, member, stride), members[member], f);
}

INLINE void interleave_to(Cpu *cpu, const Op *op, __m128i *memory, unsigned count, unsigned stride, Form f)
{
    unsigned bytes = count * vec_bytes(f);
    __m128i members[MAX_STRUCTURE_MEMBERS];
#pragma GCC unroll 4
    for (unsigned member = 0; member < count; member++)
        members[member] = read_host_vec(cpu, list_slot(op, member, stride), f);
    if (count != 3)
        zip_host_vectors(members, count, f);
#pragma GCC unroll 4
    for (unsigned chunk = 0; chunk < (bytes + 15) / 16; chunk++) {
        __m128i part = count == 3 ? _mm_setzero_si128() : members[chunk];
#pragma GCC unroll 4
        for (unsigned member = 0; member < count; member++)
            if (count == 3)
                part |= scatter_member(members[member], (int8_t)chunk, (int8_t)member, (int8_t)count, f);
        if (16 * chunk + 8 == bytes)
            _mm_storel_epi64(memory + chunk, part);
        else
            _mm_storeu_si128(memory + chunk, part);
    }
}

HOST_SIMD bool transfer_structures_avx2(Cpu *cpu, const Op *op, Form f, bool is_load, unsigned count,
                                        unsigned stride, bool interleaved)
{
    if (!interleaved) {
        transfer_structures(cpu, op, f, is_load, count, stride, false);
        return true;
    }
    uint64_t address = structure_address(cpu, op, is_load, f);
    __m128i *memory =
        host_memory(cpu, op, address, count * vec_bytes(f), f.size, is_load ? ACCESS_READ : ACCESS_WRITE, f);
    if (is_load)
        deinterleave_from(cpu, op, memory, count, stride, f);
    else
        interleave_to(cpu, op, memory, count, stride, f);
    advance_structure_base(cpu, op, address, f);
    return true;
}
