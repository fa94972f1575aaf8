/* The host SIMD paths of add.h and reduce.h. */
#pragma once

#include "isa/vector/reduce.h"
#include "isa/vector/x86/integer_lanes_avx2.h"

HOST_SIMD bool vector_add_avx2(Cpu *cpu, const Op *op, Form f, bool sub, Saturation saturation)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    if (saturation == SATURATE_NONE)
        return finish_with(cpu, op->d, lanes_add_or_subtract(x, y, sub, f), f);
    return finish_with(cpu, op->d, lanes_saturating_add(cpu, x, y, sub, f), f);
}

/* x + y is 2(x & y) + (x ^ y), and 2(x | y) - (x ^ y); x - y is (x ^ y) - 2(~x & y). */
HOST_SIMD bool vector_add_halving_avx2(Cpu *cpu, const Op *op, Form f, bool sub, bool rounding)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    if (rounding && !f.sign && f.size < 2)
        return finish_with(cpu, op->d, f.size ? _mm_avg_epu16(x, y) : _mm_avg_epu8(x, y), f);
    __m128i half = lanes_shift_right(x ^ y, 1, f);
    if (sub)
        return finish_with(cpu, op->d, lanes_subtract(half, ~x & y, f), f);
    return finish_with(cpu, op->d, lanes_add_or_subtract(rounding ? x | y : x & y, half, rounding, f), f);
}

/* Inverting the top bits maps the range of either sign onto that of the other, in order. */
HOST_SIMD bool vector_add_mixed_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i x = read_host_vec(cpu, op->d, f) ^ top_bits(f), y = read_host_vec(cpu, op->n, f);
    return finish_with(cpu, op->d,
                       lanes_saturating_add(cpu, x, y, false, with_sign(f, !f.sign)) ^ top_bits(f), f);
}

HOST_SIMD bool vector_add_long_avx2(Cpu *cpu, const Op *op, Form f, bool sub, bool first_is_wide)
{
    Form wide = widened(f);
    __m128i x = first_is_wide ? read_host_vec(cpu, op->n, wide) : read_widened(cpu, op->n, f);
    return finish_with(cpu, op->d, lanes_add_or_subtract(x, read_widened(cpu, op->m, f), sub, wide), wide);
}

HOST_SIMD bool vector_add_narrow_avx2(Cpu *cpu, const Op *op, Form f, bool sub, bool rounding, bool upper)
{
    Form wide = widened(f);
    __m128i sum =
        lanes_add_or_subtract(read_host_vec(cpu, op->n, wide), read_host_vec(cpu, op->m, wide), sub, wide);
    if (rounding)
        sum = lanes_add(sum, each_lane(UINT64_C(1) << (lane_bits(f) - 1), wide), wide);
    return finish_narrowed(cpu, op->d, lanes_alternate(sum, true, f), upper, f);
}

HOST_SIMD bool vector_distance_avx2(Cpu *cpu, const Op *op, Form f, Accumulate accumulate, bool widen)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    __m128i distance = lanes_subtract(lanes_max(x, y, f), lanes_min(x, y, f), f);
    if (widen)
        distance = lanes_widen(distance, with_sign(f, false));
    return finish_accumulating(cpu, op->d, distance, accumulate, widened_if(widen, f));
}

HOST_SIMD bool vector_negate_avx2(Cpu *cpu, const Op *op, Form f, bool absolute, Saturation saturation)
{
    __m128i x = read_host_vec(cpu, op->n, f), result = lanes_subtract(_mm_setzero_si128(), x, f);
    if (absolute)
        result = lanes_max(x, result, f);
    if (saturation == SATURATE) {
        __m128i is_lowest = lanes_equal(x, top_bits(f), f);
        note_saturated_lanes(cpu, is_lowest, f);
        result ^= is_lowest;
    }
    return finish_with(cpu, op->d, result, f);
}

INLINE __m128i lanes_related(__m128i x, __m128i y, Relation relation, Form f)
{
    switch (relation) {
    case LANE_GT: return lanes_greater(x, y, f);
    case LANE_GE: return f.size < 3 ? lanes_equal(lanes_max(x, y, f), x, f) : ~lanes_greater(y, x, f);
    case LANE_EQ: return lanes_equal(x, y, f);
    case LANE_LE: return ~lanes_greater(x, y, f);
    case LANE_LT: return lanes_greater(y, x, f);
    default: return ~lanes_equal(x & y, _mm_setzero_si128(), f);
    }
}

HOST_SIMD bool vector_compare_avx2(Cpu *cpu, const Op *op, Form f, Relation relation, bool with_zero)
{
    __m128i x = read_host_vec(cpu, op->n, f),
            y = with_zero ? _mm_setzero_si128() : read_host_vec(cpu, op->m, f);
    return finish_with(cpu, op->d, lanes_related(x, y, relation, f), f);
}

INLINE __m128i lanes_reduce(__m128i x, __m128i y, Reduce reduce, Form f)
{
    return reduce == REDUCE_SUM   ? lanes_add(x, y, f)
           : reduce == REDUCE_MAX ? lanes_max(x, y, f)
                                  : lanes_min(x, y, f);
}

HOST_SIMD bool vector_min_max_avx2(Cpu *cpu, const Op *op, Form f, Reduce reduce)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    return finish_with(cpu, op->d, lanes_reduce(x, y, reduce, f), f);
}

HOST_SIMD bool vector_pairwise_avx2(Cpu *cpu, const Op *op, Form f, Reduce reduce)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f);
    return finish_with(cpu, op->d,
                       lanes_reduce(lanes_unzip(x, y, false, f), lanes_unzip(x, y, true, f), reduce, f), f);
}

HOST_SIMD bool vector_add_pairs_long_avx2(Cpu *cpu, const Op *op, Form f, Accumulate accumulate)
{
    __m128i sums = lanes_add_pairs_long(read_host_vec(cpu, op->n, f), f);
    return finish_accumulating(cpu, op->d, sums, accumulate, arranged(f, f.size + 1, f.lanes / 2));
}

HOST_SIMD bool vector_across_avx2(Cpu *cpu, const Op *op, Form f, Reduce reduce, bool widen)
{
    __m128i x = read_host_vec(cpu, op->n, f);
    Form out = arranged(f, f.size + widen, 1);
    if (widen)
        x = lanes_add_pairs_long(x, f);
    if (vec_bytes(f) == 16)
        x = lanes_reduce(x, _mm_srli_si128(x, 8), reduce, out);
    if (out.size < 3)
        x = lanes_reduce(x, _mm_srli_epi64(x, 32), reduce, out);
    if (out.size < 2)
        x = lanes_reduce(x, _mm_srli_epi64(x, 16), reduce, out);
    if (out.size < 1)
        x = lanes_reduce(x, _mm_srli_epi64(x, 8), reduce, out);
    return finish_with(cpu, op->d, x, out);
}
