/* Half-precision arithmetic, carried out on eight single-precision lanes.
 *
 * A product of halves is exact in single precision. A sum, quotient or root is not, but 24 bits are enough
 * for a second rounding to 11 to do no harm. Only a fused sum can be rounded onto a tie that it is not on. */
#pragma once

#include "fp/host/lanes.h"

INLINE __m256 fp_host_widen(unsigned lanes, __m128i x)
{
    return lanes == 8 ? _mm256_cvtph_ps(x) : _mm256_zextps128_ps256(_mm_cvtph_ps(x));
}

INLINE __m128i fp_host_narrow(unsigned lanes, __m256 x)
{
    return lanes == 8 ? _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT)
                      : _mm_cvtps_ph(_mm256_castps256_ps128(x), _MM_FROUND_TO_NEAREST_INT);
}

/* Narrowing has already cleared all above four lanes. */
INLINE bool fp_host_deliver_halves(unsigned lanes, __m128i halves, __m128i *result)
{
    return fp_host_deliver(FP_HALF, lanes < 4 ? lanes : 8, halves, result);
}

/* Marks the values that need more than fp_host_narrow, given that Inexact is set: those near or beyond
 * either end of the normal range, except zero, and if asked, ties. The upper 16 bits of a lane show the
 * first and the lower 16 the second, so one 16-bit range check finds both. */
INLINE __m256i fp_host_needs_care(__m256 x, bool ties)
{
    const uint32_t lowest = 0x3881, highest = 0x477e, tie = 0x1000;
    __m256i fields = (__m256i)x & fp_host_splat256(ties ? 0x7fff1fff : 0x7fff0000);
    __m256i moved = _mm256_add_epi16(fields, fp_host_splat256((0x8000 - lowest) << 16 | (0x7fff - tie)));
    __m256i outside = _mm256_cmpgt_epi16(moved, fp_host_splat256((0x8000 + highest - lowest) << 16 | 0x7ffe));
    return _mm256_sign_epi16(outside, fields);
}

INLINE bool fp_host_can_skip_care(unsigned lanes, __m256i needs_care, const FpEnv *env)
{
    unsigned mask = _mm256_movemask_epi8(needs_care);
    return LIKELY(env->flags & FP_INEXACT) && LIKELY(!(mask & ones(4 * lanes)));
}

/* FPRound of a value that is exact or rounded to odd. False on overflow, an infinity or a NaN. */
INLINE bool fp_host_narrow_with_care(unsigned lanes, __m256 x, bool flush, __m128i *halves, unsigned *flags)
{
    const uint32_t smallest_normal = 0x38800000, first_to_overflow = 0x477ff000;
    __m256i magnitude = (__m256i)x & fp_host_splat256(0x7fffffff);
    if (UNLIKELY(
            fp_host_any256(lanes, _mm256_cmpgt_epi32(magnitude, fp_host_splat256(first_to_overflow - 1)))))
        return false;
    __m256i tiny = _mm256_cmpgt_epi32(fp_host_splat256(smallest_normal), magnitude);
    __m256 flushed = flush ? (__m256)((__m256i)x ^ (magnitude & tiny)) : x;
    *halves = fp_host_narrow(lanes, flushed);
    __m256i changed = (__m256i)_mm256_cmp_ps(fp_host_widen(lanes, *halves), x, _CMP_NEQ_UQ);
    *flags |= fp_host_any256(lanes, changed & tiny) * FP_UNDERFLOW;
    *flags |= fp_host_any256(lanes, flush ? _mm256_andnot_si256(tiny, changed) : changed) * FP_INEXACT;
    return true;
}

/* TwoSum gives the error of the sum. Where there is one, step back to the truncated sum and make it odd. */
INLINE __m256 fp_host_sum_to_odd(__m256 a, __m256 b)
{
    __m256 sum = a + b, b_part = sum - a;
    __m256 error = (a - (sum - b_part)) + (b - b_part);
    __m256i inexact = (__m256i)_mm256_cmp_ps(error, _mm256_setzero_ps(), _CMP_NEQ_OQ);
    __m256i overshot = _mm256_srai_epi32((__m256i)sum ^ (__m256i)error, 31) & inexact;
    return (__m256)(_mm256_add_epi32((__m256i)sum, overshot) | _mm256_srli_epi32(inexact, 31));
}

INLINE bool fp_host_finish_with_care(unsigned lanes, __m256 x, bool flush, unsigned flags, __m128i *result,
                                     FpEnv *env)
{
    __m128i halves;
    if (!fp_host_narrow_with_care(lanes, x, flush, &halves, &flags))
        return false;
    env->flags |= flags;
    return fp_host_deliver_halves(lanes, halves, result);
}

/* Rounds a value, not a single-precision subnormal, that rounds as the exact one does. */
INLINE bool fp_host_finish_half(unsigned lanes, __m256 x, bool flush, __m128i *result, FpEnv *env)
{
    if (fp_host_can_skip_care(lanes, fp_host_needs_care(x, false), env))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, x), result);
    return fp_host_finish_with_care(lanes, x, flush, 0, result, env);
}

INLINE bool fp_host_half_arithmetic(FpHostOp op, unsigned lanes, __m128i x, __m128i y, __m128i *result,
                                    FpEnv *env)
{
    if (UNLIKELY(env->flush_half)) {
        x = fp_host_flush_halves(x);
        y = fp_host_flush_halves(y);
    }
    __m256 a = fp_host_widen(lanes, x), b = fp_host_widen(lanes, y);
    if (op == FP_HOST_ADD || op == FP_HOST_SUB) {
        __m256 sum = op == FP_HOST_ADD ? a + b : a - b;
        if (fp_host_can_skip_care(lanes, fp_host_needs_care(sum, false), env))
            return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, sum), result);
        sum = fp_host_sum_to_odd(a, op == FP_HOST_ADD ? b : -b);
        return fp_host_finish_with_care(lanes, sum, env->flush_half, 0, result, env);
    }
    __m256 value = op == FP_HOST_MUL   ? _mm256_mul_ps(a, b)
                   : op == FP_HOST_DIV ? _mm256_div_ps(a, b)
                                       : _mm256_sqrt_ps(a);
    return fp_host_finish_half(lanes, value, env->flush_half, result, env);
}

INLINE bool fp_host_half_fused(unsigned lanes, __m256 addend, __m256 x, __m256 y, __m128i *result, FpEnv *env)
{
    __m256 sum = _mm256_fmadd_ps(x, y, addend);
    if (fp_host_can_skip_care(lanes, fp_host_needs_care(sum, true), env))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, sum), result);
    return fp_host_finish_with_care(lanes, fp_host_sum_to_odd(addend, x * y), env->flush_half, 0, result,
                                    env);
}

INLINE bool fp_host_half_chained(unsigned lanes, __m256 addend, __m256 product, __m128i *result, FpEnv *env)
{
    __m128i rounded = fp_host_narrow(lanes, product);
    __m256 sum = addend + fp_host_widen(lanes, rounded);
    if (fp_host_can_skip_care(lanes, fp_host_needs_care(product, false) | fp_host_needs_care(sum, false),
                              env))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, sum), result);
    unsigned flags = 0;
    if (!fp_host_narrow_with_care(lanes, product, env->flush_half, &rounded, &flags))
        return false;
    sum = fp_host_sum_to_odd(addend, fp_host_widen(lanes, rounded));
    return fp_host_finish_with_care(lanes, sum, env->flush_half, flags, result, env);
}

INLINE bool fp_host_half_mul_add(unsigned lanes, __m128i addend, __m128i x, __m128i y, bool chained,
                                 __m128i *result, FpEnv *env)
{
    if (UNLIKELY(env->flush_half)) {
        addend = fp_host_flush_halves(addend);
        x = fp_host_flush_halves(x);
        y = fp_host_flush_halves(y);
    }
    __m256 a = fp_host_widen(lanes, addend), b = fp_host_widen(lanes, x), c = fp_host_widen(lanes, y);
    return chained ? fp_host_half_chained(lanes, a, b * c, result, env)
                   : fp_host_half_fused(lanes, a, b, c, result, env);
}
