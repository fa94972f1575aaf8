/* The host SIMD paths of permute.h, and of the counts in bitwise.h, which are look-ups too. */
#pragma once

#include "isa/vector/bitwise.h"
#include "isa/vector/permute.h"
#include "isa/vector/x86/integer_lanes_avx2.h"

/* The shuffle control that moves a vector down by -16 to 16 bytes, and shifts in zeros. */
INLINE __m128i positions_from(ptrdiff_t first)
{
    static const int8_t sliding_positions[48] = {
        -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,  6,  7,
        8,  9,  10, 11, 12, 13, 14, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
    };
    /* For a stencil the compiler would index from the table's absolute address, which cannot be patched. */
    const int8_t *table;
    __asm__("leaq %1, %0" : "=r"(table) : "m"(sliding_positions));
    return _mm_loadu_si128((const void *)&table[16 + first]);
}

INLINE __m128i broadcast_copied_lane(Cpu *cpu, const Op *op, unsigned i, bool from_general, Form f)
{
    return from_general ? broadcast_host_value((int64_t)read_x(cpu, op->n, f), f)
                        : broadcast_host_lane(cpu, op->n, i, f);
}

HOST_SIMD bool vector_duplicate_avx2(Cpu *cpu, const Op *op, Form f, bool from_general)
{
    return finish_with(cpu, op->d, broadcast_copied_lane(cpu, op, op->index, from_general, f), f);
}

/* Storing the whole register lets the host forward it to the next instruction, which reads all of it. */
HOST_SIMD bool vector_insert_avx2(Cpu *cpu, const Op *op, Form f, bool from_general)
{
    __m128i chosen = lane_mask(op->index, f);
    __m128i value = broadcast_copied_lane(cpu, op, op->from_index, from_general, f);
    return finish_with(cpu, op->d, lanes_choose(chosen, value, read_host_vec(cpu, op->d, f)), f);
}

INLINE __m128i lanes_interleave(__m128i x, __m128i y, bool upper, Form f)
{
    switch (f.size) {
    case 0: return upper ? _mm_unpackhi_epi8(x, y) : _mm_unpacklo_epi8(x, y);
    case 1: return upper ? _mm_unpackhi_epi16(x, y) : _mm_unpacklo_epi16(x, y);
    default: return upper ? _mm_unpackhi_epi32(x, y) : _mm_unpacklo_epi32(x, y);
    }
}

INLINE __m128i lanes_permute(__m128i x, __m128i y, Permute permute, unsigned part, Form f)
{
    if (permute == PERMUTE_SWAP)
        return part ? x : y;
    if (permute == PERMUTE_UNZIP || f.size == 3)
        return lanes_unzip(x, y, part, f);
    if (permute == PERMUTE_ZIP && vec_bytes(f) == 8 && part)
        return _mm_srli_si128(lanes_interleave(x, y, false, f), 8);
    if (permute == PERMUTE_ZIP)
        return lanes_interleave(x, y, part, f);
    __m128i even = each_lane(ones(lane_bits(f)), widened(f));
    return part ? lanes_shift_in_zeros(x, lane_bits(f), widened(f)) | (y & ~even)
                : (x & even) | lanes_shift_left(y, lane_bits(f), widened(f));
}

HOST_SIMD bool vector_permute_avx2(Cpu *cpu, const Op *op, Form f, Permute permute, unsigned part)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    return finish_with(cpu, op->d, lanes_permute(x, y, permute, part, f), f);
}

HOST_SIMD bool vector_permute_both_avx2(Cpu *cpu, const Op *op, Form f, Permute permute)
{
    __m128i x = read_host_vec(cpu, op->d, f), y = read_host_vec(cpu, op->e, f);
    write_host_vec(cpu, op->e, lanes_permute(x, y, permute, 1, f), f);
    return finish_with(cpu, op->d, lanes_permute(x, y, permute, 0, f), f);
}

HOST_SIMD bool vector_extract_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    __m128i down = positions_from(op->position), up = positions_from((ptrdiff_t)op->position - 16);
    if (vec_bytes(f) == 8)
        return finish_with(cpu, op->d, _mm_shuffle_epi8(_mm_unpacklo_epi64(x, y), down), f);
    return finish_with(cpu, op->d, _mm_shuffle_epi8(x, down) | _mm_shuffle_epi8(y, up), f);
}

HOST_SIMD bool vector_reverse_lanes_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i positions = (__m128i)byte_numbers() ^ _mm_set1_epi8((char)op->position_xor);
    return finish_with(cpu, op->d, _mm_shuffle_epi8(read_host_vec(cpu, op->n, f), positions), f);
}

HOST_SIMD bool vector_look_up_avx2(Cpu *cpu, const Op *op, Form f, unsigned registers, bool keep)
{
    unsigned bytes = registers * vec_bytes(table_form(f));
    /* The portable code takes a table that wraps past the last register. */
    if (UNLIKELY(op->n > (sizeof cpu->regs.vector_words - bytes) / 4) && registers > 1)
        return false;
    const uint8_t *table = vector_bytes(cpu, op->n);
    __m128i indices = read_host_vec(cpu, op->m, f), result = _mm_setzero_si128();
    if (keep)
        result = read_host_vec(cpu, op->d, f) & lanes_greater(indices, each_lane(bytes - 1, f), f);
#pragma GCC unroll 4
    for (unsigned first = 0; first < bytes; first += 16) {
        __m128i part = f.aarch32 ? _mm_loadl_epi64((const void *)(table + first))
                                 : _mm_loadu_si128((const void *)(table + first));
        if (f.aarch32 && first + 8 < bytes)
            part = (__m128i)_mm_loadh_pi((__m128)part, (const void *)(table + first + 8));
        /* The sum sets the top bit of each index above 15, and the host looks those up as zero. */
        result |= _mm_shuffle_epi8(part, _mm_adds_epu8(indices, each_lane(0x70, f)));
        indices = _mm_sub_epi8(indices, each_lane(16, f));
    }
    return vec_bytes(f) == 8 ? finish_narrowed(cpu, op->d, result, false, f)
                             : finish_with(cpu, op->d, result, f);
}

INLINE __m128i lanes_count_ones(__m128i x, Form f)
{
    __m128i counts = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4),
            nibble = each_lane(15, arranged(f, 0, 16));
    x = _mm_add_epi8(_mm_shuffle_epi8(counts, x & nibble),
                     _mm_shuffle_epi8(counts, _mm_srli_epi16(x, 4) & nibble));
    if (f.size > 0)
        x = lanes_add_pairs_long(x, arranged(f, 0, 16));
    return f.size > 1 ? lanes_add_pairs_long(x, with_sign(arranged(f, 1, 8), true)) : x;
}

HOST_SIMD bool vector_count_bits_avx2(Cpu *cpu, const Op *op, Form f, BitCount counted)
{
    __m128i x = read_host_vec(cpu, op->n, f);
    if (counted == COUNT_LEADING_SIGNS)
        x = (x ^ lanes_add(x, x, f)) | each_lane(1, f);
    if (counted != COUNT_ONES) {
#pragma GCC unroll 5
        for (unsigned step = 0; step < f.size + 3u; step++)
            x |= lanes_shift_in_zeros(x, 1u << step, f);
        x = ~x;
    }
    return finish_with(cpu, op->d, lanes_count_ones(x, f), f);
}
