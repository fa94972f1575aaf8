/* The host SIMD paths of shift.h. */
#pragma once

#include "isa/vector/x86/integer_lanes_avx2.h"

/* `shifted`, except in the lanes where `restored`, which is it shifted back, has lost bits of `x`. */
INLINE __m128i saturate_shifted(Cpu *cpu, __m128i x, __m128i shifted, __m128i restored, Form f)
{
    note_saturated_lanes(cpu, restored ^ x, f);
    return lanes_choose(lanes_equal(restored, x, f), shifted, lanes_limit(x, f));
}

HOST_SIMD bool vector_shift_left_avx2(Cpu *cpu, const Op *op, Form f, Saturation saturation)
{
    __m128i x = read_host_vec(cpu, op->n, f);
    if (saturation == SATURATE_UNSIGNED) {
        __m128i negative = lanes_negative(x, f);
        note_saturated_lanes(cpu, negative, f);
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

/* A logical shift of each lane by its own amount, which is below 256. The host has this for words, so
 * halfwords take turns alone in theirs, and bytes likewise in halfwords. */
INLINE __m128i shift_each_word(__m128i x, __m128i amounts, bool right)
{
    return right ? _mm_srlv_epi32(x, amounts) : _mm_sllv_epi32(x, amounts);
}

INLINE __m128i shift_each_halfword(__m128i x, __m128i amounts, bool right)
{
    __m128i zero = _mm_setzero_si128();
    __m128i even =
        shift_each_word(_mm_blend_epi16(x, zero, 0xaa), _mm_blend_epi16(amounts, zero, 0xaa), right);
    __m128i odd = shift_each_word(_mm_blend_epi16(zero, x, 0xaa), _mm_srli_epi32(amounts, 16), right);
    return _mm_blend_epi16(even, odd, 0xaa);
}

/* Only the low byte of each amount counts. */
INLINE __m128i lanes_shift_each(__m128i x, __m128i amounts, bool right, Form f)
{
    __m128i low = each_lane(0xff, arranged(f, f.size ? f.size : 1, 1));
    if (f.size == 3)
        return right ? _mm_srlv_epi64(x, amounts & low) : _mm_sllv_epi64(x, amounts & low);
    if (f.size == 2)
        return shift_each_word(x, amounts & low, right);
    if (f.size == 1)
        return shift_each_halfword(x, amounts & low, right);
    return (shift_each_halfword(x & low, amounts & low, right) & low) |
           (shift_each_halfword(x & ~low, _mm_srli_epi16(amounts, 8), right) & ~low);
}

INLINE __m128i lanes_shift_each_right(__m128i x, __m128i amounts, Form f)
{
    if (f.sign && f.size == 2)
        return _mm_srav_epi32(x, amounts & each_lane(0xff, f));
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
    __m128i right =
        lanes_shift_each_right(x, rounding ? ~amounts : _mm_sub_epi8(_mm_setzero_si128(), amounts), f);
    return finish_with(cpu, op->d,
                       lanes_choose(goes_right, rounding ? lanes_halve_up(right, f) : right, left), f);
}

HOST_SIMD bool vector_widen_avx2(Cpu *cpu, const Op *op, Form f)
{
    Form wide = widened(f);
    return finish_with(cpu, op->d, lanes_shift_left(read_widened(cpu, op->n, f), op->amount, wide), wide);
}

/* Signed halfwords or words, saturated to the lanes of f, with zeros above. */
INLINE __m128i lanes_pack(__m128i x, Form f)
{
    __m128i zero = _mm_setzero_si128();
    if (f.size == 0)
        return f.sign ? _mm_packs_epi16(x, zero) : _mm_packus_epi16(x, zero);
    return f.sign ? _mm_packs_epi32(x, zero) : _mm_packus_epi32(x, zero);
}

HOST_SIMD bool vector_narrow_avx2(Cpu *cpu, const Op *op, Form f, bool rounding, Saturation saturation,
                                  bool upper)
{
    Form wide = widened(f), out = with_sign(f, f.sign && saturation != SATURATE_UNSIGNED);
    __m128i x = lanes_shift_right_rounding(read_host_vec(cpu, op->n, wide), op->amount, rounding, wide);
    __m128i result = x;
    if (saturation != SATURATE_NONE && f.sign && f.size < 2) {
        result = lanes_pack(x, out);
    } else {
        if (saturation != SATURATE_NONE)
            result = lanes_min(result, each_lane(lane_max(out), wide), wide);
        if (saturation != SATURATE_NONE && f.sign)
            result = lanes_max(result, each_lane(lane_min(out), arranged(f, 3, 2)), arranged(f, 3, 2));
        result = lanes_alternate(result, false, f);
    }
    if (saturation != SATURATE_NONE)
        note_saturated_lanes(cpu, lanes_widen(result, out) ^ x, wide);
    return finish_narrowed(cpu, op->d, result, upper, f);
}
