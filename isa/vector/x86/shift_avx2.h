/* The host SIMD paths of shift.h. */
#pragma once

#include "isa/vector/x86/integer_lanes_avx2.h"

/* `shifted`, except in the lanes where `restored`, which is it shifted back, has lost bits of `x`. */
INLINE __m128i saturate_shifted(Cpu *cpu, __m128i x, __m128i shifted, __m128i restored, Form f)
{
    note_saturation(cpu, any_bit_set(restored ^ x, f), f);
    return lanes_choose(lanes_equal(restored, x, f), shifted, lanes_limit(x, f));
}

HOST_SIMD bool vector_shift_left_avx2(Cpu *cpu, const Op *op, Form f, Saturation saturation)
{
    __m128i x = read_host_vec(cpu, op->n, f);
    if (saturation == SATURATE_UNSIGNED) {
        __m128i negative = lanes_negative(x, f);
        note_saturation(cpu, any_bit_set(negative, f), f);
        x &= ~negative;
        f.sign = false;
    }
    __m128i result = lanes_shift_left(x, op->amount, f);
    if (saturation != SATURATE_NONE)
        result = saturate_shifted(cpu, x, result, lanes_shift_right(result, op->amount, f), f);
    return finish_with(cpu, op->d, result, f);
}

/* A shift that rounds is never by zero. */
INLINE __m128i lanes_shift_right_rounding(__m128i x, unsigned amount, bool rounding, Form f)
{
    x = lanes_shift_right(x, amount - rounding, f);
    return rounding ? lanes_halve_up(x, f) : x;
}

HOST_SIMD bool vector_shift_right_avx2(Cpu *cpu, const Op *op, Form f, bool rounding, Accumulate accumulate)
{
    __m128i x = read_host_vec(cpu, op->n, f);
    return finish_accumulating(cpu, op->d, lanes_shift_right_rounding(x, op->amount, rounding, f), accumulate,
                               f);
}

HOST_SIMD bool vector_shift_insert_avx2(Cpu *cpu, const Op *op, Form f, bool right)
{
    __m128i x = read_host_vec(cpu, op->n, f), all = _mm_set1_epi8(-1);
    __m128i shifted = right ? lanes_shift_in_zeros(x, op->amount, f) : lanes_shift_left(x, op->amount, f);
    __m128i filled = right ? lanes_shift_in_zeros(all, op->amount, f) : lanes_shift_left(all, op->amount, f);
    return finish_with(cpu, op->d, shifted | (read_host_vec(cpu, op->d, f) & ~filled), f);
}

/* A logical shift of each lane by the low byte of its own amount. The host has this for words, so narrower
 * lanes take turns alone in theirs. */
INLINE __m128i lanes_shift_each(__m128i x, __m128i amounts, bool right, Form f)
{
    if (f.size == 3) {
        amounts &= each_lane(0xff, f);
        return right ? _mm_srlv_epi64(x, amounts) : _mm_sllv_epi64(x, amounts);
    }
    __m128i result = _mm_setzero_si128();
#pragma GCC unroll 4
    for (unsigned position = 0; position < 32; position += lane_bits(f)) {
        __m128i mask = _mm_set1_epi32((int)(ones(lane_bits(f)) << position));
        __m128i amount = _mm_srli_epi32(amounts, (int)position) & _mm_set1_epi32(0xff);
        result |= (right ? _mm_srlv_epi32(x & mask, amount) : _mm_sllv_epi32(x & mask, amount)) & mask;
    }
    return result;
}

INLINE __m128i lanes_shift_each_right(__m128i x, __m128i amounts, Form f)
{
    __m128i negative = lanes_negative(x, f);
    return lanes_shift_each(x ^ negative, amounts, true, f) ^ negative;
}

HOST_SIMD bool vector_shift_by_lanes_avx2(Cpu *cpu, const Op *op, Form f, bool rounding,
                                          Saturation saturation)
{
    __m128i x = read_host_vec(cpu, op->n, f), amounts = read_host_vec(cpu, op->m, f);
    __m128i goes_right = spread_top_bits(lanes_shift_left(amounts, lane_bits(f) - 8, f), f);
    __m128i left = lanes_shift_each(x, amounts, false, f);
    if (saturation != SATURATE_NONE)
        left = saturate_shifted(cpu, x & ~goes_right, left, lanes_shift_each_right(left, amounts, f), f);
    __m128i right = rounding ? lanes_halve_up(lanes_shift_each_right(x, ~amounts, f), f)
                             : lanes_shift_each_right(x, _mm_sub_epi8(_mm_setzero_si128(), amounts), f);
    return finish_with(cpu, op->d, lanes_choose(goes_right, right, left), f);
}

HOST_SIMD bool vector_widen_avx2(Cpu *cpu, const Op *op, Form f)
{
    Form wide = widened(f);
    return finish_with(cpu, op->d, lanes_shift_left(read_widened(cpu, op->n, f), op->amount, wide), wide);
}

HOST_SIMD bool vector_narrow_avx2(Cpu *cpu, const Op *op, Form f, bool rounding, Saturation saturation,
                                  bool upper)
{
    Form wide = widened(f), out = with_sign(f, f.sign && saturation != SATURATE_UNSIGNED);
    __m128i x = lanes_shift_right_rounding(read_host_vec(cpu, op->n, wide), op->amount, rounding, wide);
    if (saturation != SATURATE_NONE) {
        __m128i clamped = lanes_min(x, each_lane(lane_max(out), wide), wide);
        if (f.sign)
            clamped = lanes_max(clamped, each_lane(lane_min(out), wide), wide);
        note_saturation(cpu, any_bit_set(clamped ^ x, wide), f);
        x = clamped;
    }
    return finish_narrowed(cpu, op->d, lanes_alternate(x, false, f), upper, f);
}
