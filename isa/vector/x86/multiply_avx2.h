/* The host SIMD paths of multiply.h. */
#pragma once

#include "isa/vector/x86/integer_lanes_avx2.h"

INLINE __m128i read_host_multiplier(Cpu *cpu, const Op *op, bool by_element, Form f)
{
    return by_element ? broadcast_host_lane(cpu, op->m, op->index, f) : read_host_vec(cpu, op->m, f);
}

INLINE __m128i lanes_multiply(__m128i x, __m128i y, Form f)
{
    if (f.size > 0)
        return f.size == 1 ? _mm_mullo_epi16(x, y) : _mm_mullo_epi32(x, y);
    __m128i even = each_lane(0xff, widened(f));
    return (_mm_mullo_epi16(x, y) & even) | _mm_mullo_epi16(_mm_srli_epi16(x, 8), y & ~even);
}

INLINE __m128i lanes_multiply_long(__m128i x, __m128i y, Form f)
{
    if (f.size == 1)
        return _mm_unpacklo_epi16(_mm_mullo_epi16(x, y),
                                  f.sign ? _mm_mulhi_epi16(x, y) : _mm_mulhi_epu16(x, y));
    if (f.size == 0)
        return _mm_mullo_epi16(lanes_widen(x, f), lanes_widen(y, f));
    x = _mm_cvtepu32_epi64(x);
    y = _mm_cvtepu32_epi64(y);
    return f.sign ? _mm_mul_epi32(x, y) : _mm_mul_epu32(x, y);
}

HOST_SIMD bool vector_multiply_avx2(Cpu *cpu, const Op *op, Form f, Accumulate accumulate, bool by_element,
                                    bool widen)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_multiplier(cpu, op, by_element, f);
    __m128i product = widen ? lanes_multiply_long(x, y, f) : lanes_multiply(x, y, f);
    return finish_accumulating(cpu, op->d, product, accumulate, widened_if(widen, f));
}

/* The square of the lowest number wraps to that number, which no other product gives. */
INLINE __m128i lanes_doubling_high(__m128i x, __m128i y, bool rounding, Form f)
{
    if (f.size == 1 && rounding)
        return _mm_mulhrs_epi16(x, y);
    if (f.size == 1)
        return _mm_slli_epi16(_mm_mulhi_epi16(x, y), 1) | _mm_srli_epi16(_mm_mullo_epi16(x, y), 15);
    __m128i half = rounding ? each_lane(1 << 30, widened(f)) : _mm_setzero_si128();
    __m128i even = _mm_mul_epi32(x, y) + half;
    __m128i odd = _mm_mul_epi32(_mm_srli_epi64(x, 32), _mm_srli_epi64(y, 32)) + half;
    return _mm_blend_epi32(_mm_srli_epi64(even, 31), _mm_slli_epi64(odd, 1), 0xa);
}

HOST_SIMD bool vector_doubling_high_avx2(Cpu *cpu, const Op *op, Form f, Accumulate accumulate,
                                         bool by_element, bool rounding)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_multiplier(cpu, op, by_element, f);
    bool sub = accumulate == ACCUMULATE_SUBTRACT;
    __m128i high = lanes_doubling_high(x, sub ? lanes_subtract(_mm_setzero_si128(), y, f) : y, rounding, f);
    /* Leave to the lane loop a factor that cannot be negated, and a product that overflows. */
    if (any_bit_set(lanes_equal(sub ? y : high, top_bits(f), f), f))
        return false;
    if (accumulate != ACCUMULATE_NONE)
        high = lanes_saturating_add(cpu, read_host_vec(cpu, op->d, f), high, false, f);
    return finish_with(cpu, op->d, high, f);
}

HOST_SIMD bool vector_doubling_long_avx2(Cpu *cpu, const Op *op, Form f, Accumulate accumulate,
                                         bool by_element)
{
    Form wide = widened(f);
    __m128i product =
        lanes_multiply_long(read_host_vec(cpu, op->n, f), read_host_multiplier(cpu, op, by_element, f), f);
    __m128i result = lanes_add(product, product, wide);
    if (any_bit_set(lanes_equal(result, top_bits(wide), wide), wide))
        return false;
    if (accumulate != ACCUMULATE_NONE)
        result = lanes_saturating_add(cpu, read_host_vec(cpu, op->d, wide), result,
                                      accumulate == ACCUMULATE_SUBTRACT, wide);
    return finish_with(cpu, op->d, result, wide);
}

HOST_SIMD bool vector_polynomial_bytes_avx2(Cpu *cpu, const Op *op, Form f, bool widen)
{
    Form out = widened_if(widen, f);
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_vec(cpu, op->m, f), product = _mm_setzero_si128();
    if (widen) {
        x = lanes_widen(x, f);
        y = _mm_unpacklo_epi8(_mm_setzero_si128(), y);
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; i++, y = lanes_add(y, y, out))
        product = lanes_add(product, product, out) ^ (x & spread_top_bits(y, out));
    return finish_with(cpu, op->d, product, out);
}

/* For each 32-bit lane, the sum of the products of its four bytes. The host's own byte form saturates. */
INLINE __m128i lanes_dot(__m128i x, __m128i y, bool y_is_signed, Form f)
{
    Form x_bytes = arranged(f, 0, 16), y_bytes = with_sign(x_bytes, y_is_signed);
    return _mm_add_epi32(
        _mm_madd_epi16(lanes_widen_alternate(x, false, x_bytes), lanes_widen_alternate(y, false, y_bytes)),
        _mm_madd_epi16(lanes_widen_alternate(x, true, x_bytes), lanes_widen_alternate(y, true, y_bytes)));
}

HOST_SIMD bool vector_dot_avx2(Cpu *cpu, const Op *op, Form f, bool m_is_signed, bool by_element)
{
    __m128i x = read_host_vec(cpu, op->n, f), y = read_host_multiplier(cpu, op, by_element, f);
    return finish_accumulating(cpu, op->d, lanes_dot(x, y, m_is_signed, f), ACCUMULATE_ADD, f);
}

HOST_SIMD bool vector_matrix_multiply_avx2(Cpu *cpu, const Op *op, Form f, bool m_is_signed)
{
    __m128i rows = read_host_vec(cpu, op->n, f), columns = read_host_vec(cpu, op->m, f);
    __m128i upper = lanes_dot(_mm_unpacklo_epi64(rows, rows), columns, m_is_signed, f);
    __m128i lower = lanes_dot(_mm_unpackhi_epi64(rows, rows), columns, m_is_signed, f);
    return finish_accumulating(cpu, op->d, _mm_hadd_epi32(upper, lower), ACCUMULATE_ADD, f);
}
