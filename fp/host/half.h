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

/* The upper 16 bits of the singles that are safely within the normal range of halves, and the lower 13 of a
 * single that lies midway between two. */
enum { FP_HOST_LOWEST_SAFE = 0x3881, FP_HOST_HIGHEST_SAFE = 0x477e, FP_HOST_TIE = 0x1000 };

/* Marks the values that need more than fp_host_narrow, given that Inexact is set: those near or beyond
 * either end of the normal range, except zero, and if asked, ties. The upper 16 bits of a lane show the
 * first and the lower 16 the second, so one 16-bit range check finds both. */
INLINE __m256i fp_host_needs_care(__m256 x, bool ties)
{
    const uint32_t lowest = FP_HOST_LOWEST_SAFE, highest = FP_HOST_HIGHEST_SAFE, tie = FP_HOST_TIE;
    __m256i fields = (__m256i)x & fp_host_splat256(ties ? 0x7fff1fff : 0x7fff0000);
    __m256i moved = _mm256_add_epi16(fields, fp_host_splat256((0x8000 - lowest) << 16 | (0x7fff - tie)));
    __m256i outside = _mm256_cmpgt_epi16(moved, fp_host_splat256((0x8000 + highest - lowest) << 16 | 0x7ffe));
    return _mm256_sign_epi16(outside, fields);
}

/* The opposite, for one value and without the exception for zero. It takes half the instructions. */
INLINE bool fp_host_is_routine(__m128 x, bool ties)
{
    const uint32_t lowest = (uint32_t)FP_HOST_LOWEST_SAFE << 17,
                   highest = (uint32_t)FP_HOST_HIGHEST_SAFE << 17;
    uint32_t pattern = ((__v4su)x)[0];
    return LIKELY(2 * pattern - lowest < highest - lowest) &&
           LIKELY(!ties || (pattern & 0x1fff) != FP_HOST_TIE);
}

INLINE bool fp_host_deliver_half(__m128 x, __m128i *result)
{
    return fp_host_deliver(FP_HALF, 1, _mm_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT), result);
}

INLINE __m256i fp_host_too_long_for_half(__m256 x)
{
    return _mm256_cmpgt_epi32((__m256i)x & _mm256_set1_epi32(ones(23 - 10)), _mm256_setzero_si256());
}

/* Subtracting the larger term from a rounded sum is exact, and gives the other only if the sum was. */
INLINE __m256i fp_host_half_sum_inexact(__m256 a, __m256 b, __m256 sum)
{
    return (__m256i)_mm256_cmp_ps(sum - a, b, _CMP_NEQ_UQ) | (__m256i)_mm256_cmp_ps(sum - b, a, _CMP_NEQ_UQ) |
           fp_host_too_long_for_half(sum);
}

INLINE bool fp_host_none_marked(unsigned lanes, __m256i marks)
{
    return !((unsigned)_mm256_movemask_epi8(marks) & ones(4 * lanes));
}

/* Whether narrowing is all there is to do. The compiler works out `inexact` only while the flag is clear. */
INLINE bool fp_host_can_skip_care(unsigned lanes, __m256i needs_care, __m256i inexact, const FpEnv *env)
{
    if (LIKELY(env->flags & FP_INEXACT))
        return fp_host_none_marked(lanes, needs_care);
    return fp_host_none_marked(lanes, needs_care | inexact);
}

/* Short of overflow, rounding can raise only these. */
enum { FP_HOST_ROUNDING_FLAGS = FP_INEXACT | FP_UNDERFLOW };

INLINE bool fp_host_flags_settled(unsigned flags)
{
    return (flags & FP_HOST_ROUNDING_FLAGS) == FP_HOST_ROUNDING_FLAGS;
}

/* FPRound of a value that is exact or rounded to odd. False on overflow or a NaN. */
INLINE bool fp_host_narrow_with_care(unsigned lanes, __m256 x, bool flush, __m128i *halves, unsigned *flags)
{
    const uint32_t smallest_normal = 0x38800000, last_to_fit = 0x477fefff;
    __m256i magnitude = (__m256i)x & fp_host_splat256(0x7fffffff);
    __m256i large = _mm256_cmpgt_epi32(magnitude, fp_host_splat256(last_to_fit));
    if (UNLIKELY(fp_host_any256(lanes, large)) &&
        fp_host_any256(
            lanes, large & ~_mm256_cmpeq_epi32(magnitude, fp_host_splat256(fp_infinity(FP_SINGLE, false)))))
        return false;
    __m256i tiny = _mm256_cmpgt_epi32(fp_host_splat256(smallest_normal), magnitude);
    *halves = fp_host_narrow(lanes, flush ? (__m256)((__m256i)x ^ (magnitude & tiny)) : x);
    if (fp_host_flags_settled(*flags))
        return true;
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

/* `flags` are those of the environment, with any that an earlier step raised. */
INLINE bool fp_host_finish_with_care(unsigned lanes, __m256 x, bool flush, unsigned flags, __m128i *result,
                                     FpEnv *env)
{
    __m128i halves;
    if (!fp_host_narrow_with_care(lanes, x, flush, &halves, &flags))
        return false;
    if (UNLIKELY(flags != env->flags))
        env->flags = flags;
    return fp_host_deliver_halves(lanes, halves, result);
}

/* A tiny sum of halves is exact, so the error of the sum matters only to Inexact. */
INLINE bool fp_host_add_with_care(unsigned lanes, __m256 a, __m256 b, unsigned flags, __m128i *result,
                                  FpEnv *env)
{
    __m256 sum = flags & FP_INEXACT ? _mm256_add_ps(a, b) : fp_host_sum_to_odd(a, b);
    return fp_host_finish_with_care(lanes, sum, env->flush_half, flags, result, env);
}

/* Rounds a value, not a single-precision subnormal, that rounds as the exact one does. */
INLINE bool fp_host_finish_half(unsigned lanes, __m256 x, bool flush, __m128i *result, FpEnv *env)
{
    if (LIKELY(fp_host_can_skip_care(lanes, fp_host_needs_care(x, false), fp_host_too_long_for_half(x), env)))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, x), result);
    return fp_host_finish_with_care(lanes, x, flush, env->flags, result, env);
}

INLINE bool fp_host_half_sum(unsigned lanes, __m256 a, __m256 b, __m128i *result, FpEnv *env)
{
    __m256 sum = a + b;
    if (LIKELY(fp_host_can_skip_care(lanes, fp_host_needs_care(sum, false),
                                     fp_host_half_sum_inexact(a, b, sum), env)))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, sum), result);
    return fp_host_add_with_care(lanes, a, b, env->flags, result, env);
}

INLINE bool fp_host_half_arithmetic(FpHostOp op, unsigned lanes, __m128i x, __m128i y, __m128i *result,
                                    FpEnv *env)
{
    if (lanes == 1 && LIKELY(fp_host_modes_are_usual(FP_HALF, env))) {
        __m128 value = fp_host_single_op(op, true, _mm_cvtph_ps(x), _mm_cvtph_ps(y));
        if (fp_host_is_routine(value, false))
            return fp_host_deliver_half(value, result);
    }
    if (UNLIKELY(env->rounding != FP_TO_NEAREST))
        return false;
    if (UNLIKELY(env->flush_half)) {
        x = fp_host_flush_halves(x);
        y = fp_host_flush_halves(y);
    }
    __m256 a = fp_host_widen(lanes, x),
           b = fp_host_widen(lanes, fp_host_negate_if(FP_HALF, y, op == FP_HOST_SUB));
    if (op == FP_HOST_ADD || op == FP_HOST_SUB)
        return fp_host_half_sum(lanes, a, b, result, env);
    if (op == FP_HOST_DIV && UNLIKELY(fp_host_any256(lanes, (__m256i)(b == 0))))
        return false;
    __m256 value = op == FP_HOST_MUL   ? _mm256_mul_ps(a, b)
                   : op == FP_HOST_DIV ? _mm256_div_ps(a, b)
                                       : _mm256_sqrt_ps(a);
    return fp_host_finish_half(lanes, value, env->flush_half, result, env);
}

INLINE bool fp_host_half_fused(unsigned lanes, __m256 addend, __m256 x, __m256 y, __m128i *result, FpEnv *env)
{
    __m256 sum = _mm256_fmadd_ps(x, y, addend), product = x * y;
    __m256i inexact = fp_host_half_sum_inexact(addend, product, sum);
    if (LIKELY(fp_host_can_skip_care(lanes, fp_host_needs_care(sum, true), inexact, env)))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, sum), result);
    sum = fp_host_sum_to_odd(addend, product);
    return fp_host_finish_with_care(lanes, sum, env->flush_half, env->flags, result, env);
}

INLINE bool fp_host_half_chained(unsigned lanes, __m256 addend, __m256 product, __m128i *result, FpEnv *env)
{
    __m128i rounded = fp_host_narrow(lanes, product);
    __m256 sum = addend + fp_host_widen(lanes, rounded);
    __m256i needs_care = fp_host_needs_care(product, false) | fp_host_needs_care(sum, false);
    __m256i inexact = fp_host_too_long_for_half(product) | fp_host_half_sum_inexact(addend, product, sum);
    if (LIKELY(fp_host_can_skip_care(lanes, needs_care, inexact, env)))
        return fp_host_deliver_halves(lanes, fp_host_narrow(lanes, sum), result);
    unsigned flags = env->flags;
    return fp_host_narrow_with_care(lanes, product, env->flush_half, &rounded, &flags) &&
           fp_host_add_with_care(lanes, addend, fp_host_widen(lanes, rounded), flags, result, env);
}

INLINE bool fp_host_half_mul_add(unsigned lanes, __m128i addend, __m128i x, __m128i y, bool chained,
                                 __m128i *result, FpEnv *env)
{
    if (lanes == 1 && LIKELY(fp_host_modes_are_usual(FP_HALF, env))) {
        __m128 product = _mm_mul_ss(_mm_cvtph_ps(x), _mm_cvtph_ps(y));
        __m128 sum = chained ? _mm_add_ss(_mm_cvtph_ps(addend),
                                          _mm_cvtph_ps(_mm_cvtps_ph(product, _MM_FROUND_TO_NEAREST_INT)))
                             : _mm_fmadd_ss(_mm_cvtph_ps(x), _mm_cvtph_ps(y), _mm_cvtph_ps(addend));
        if ((!chained || fp_host_is_routine(product, false)) && fp_host_is_routine(sum, !chained))
            return fp_host_deliver_half(sum, result);
    }
    if (UNLIKELY(env->rounding != FP_TO_NEAREST))
        return false;
    if (UNLIKELY(env->flush_half)) {
        addend = fp_host_flush_halves(addend);
        x = fp_host_flush_halves(x);
        y = fp_host_flush_halves(y);
    }
    __m256 a = fp_host_widen(lanes, addend), b = fp_host_widen(lanes, x), c = fp_host_widen(lanes, y);
    return chained ? fp_host_half_chained(lanes, a, b * c, result, env)
                   : fp_host_half_fused(lanes, a, b, c, result, env);
}
