/* What the general routines share: flushing, the choice among NaNs, and rounding with its flags. Each does
 * for a vector what its namesake in the reference does for one number. */
#pragma once

#include "fp/host/classify.h"
#include "fp/host/wide.h"

/* Raises `flag` if any lane of the mask is set. A store that seldom happens does not hold up the next
 * instruction's test of the modes. */
INLINE void fp_host_raise(FpEnv *env, unsigned flag, __m128i mask)
{
    if (!(env->flags & flag) && UNLIKELY(_mm_movemask_epi8(mask)))
        env->flags |= flag;
}

INLINE void fp_wide_raise(FpEnv *env, unsigned flag, __m256i mask)
{
    if (!(env->flags & flag) && UNLIKELY(fp_wide_any(mask)))
        env->flags |= flag;
}

/* FPUnpack's FZ and FZ16. */
INLINE __m128i fp_host_flush_operand(FpFormat format, __m128i x, FpEnv *env)
{
    if (!fp_host_flushes(format, env))
        return x;
    if (format == FP_HALF)
        return fp_host_flush_halves(x);
    __m128i magnitude = fp_host_abs(format, x);
    __m128i lost = magnitude &
                   fp_host_greater_bits(format, fp_host_splat(format, fp_smallest_normal(format)), magnitude);
    fp_host_raise(env, FP_INPUT_DENORMAL, ~fp_host_same_bits(format, lost, _mm_setzero_si128()));
    return x ^ lost;
}

/* The same as fp_host_choose_quiet_nans(), for any NaNs. `nans` includes each lane with a signalling operand.
 */
INLINE __m128i fp_host_choose_nans(FpFormat format, __m128i result, __m128i nans, __m128i first,
                                   __m128i second, __m128i third, FpEnv *env)
{
    if (LIKELY(fp_host_choose_quiet_nans(format, 128 / fp_width(format), &result, nans, first, second, third,
                                         env)))
        return result;
    fp_host_raise(env, FP_INVALID, nans);
    __m128i chosen = third & fp_host_is_nan(format, third);
    chosen = fp_host_select(fp_host_is_nan(format, second), second, chosen);
    chosen = fp_host_select(fp_host_is_nan(format, first), first, chosen);
    chosen = fp_host_select(fp_host_is_signalling(format, third), third, chosen);
    chosen = fp_host_select(fp_host_is_signalling(format, second), second, chosen);
    chosen = fp_host_select(fp_host_is_signalling(format, first), first, chosen);
    if (env->default_nan)
        chosen = _mm_setzero_si128();
    return fp_host_select(nans, chosen | fp_host_splat(format, fp_default_nan(format)), result);
}

/* Replaces the NaNs that the host made of x and y by Arm's. */
INLINE __m128i fp_host_propagate_nans(FpFormat format, __m128i result, __m128i x, __m128i y, FpEnv *env)
{
    __m128i nans = fp_host_is_nan(format, result);
    return _mm_movemask_epi8(nans) ? fp_host_choose_nans(format, result, nans, x, x, y, env) : result;
}

/* Turns a result that was rounded to nearest into one rounded in a direction, or to odd, given the masks of
 * the lanes whose magnitude that rounding raised and lowered. Neighbouring numbers have neighbouring bits. */
INLINE __m128i fp_host_redirect(FpFormat format, __m128i nearest, __m128i grew, __m128i shrank,
                                FpRounding rounding)
{
    __m128i negative = fp_host_is_negative(format, nearest), one = fp_host_splat(format, 1);
    if (rounding == FP_TO_ZERO)
        return fp_host_add_bits(format, nearest, grew);
    if (rounding == FP_TO_ODD)
        return fp_host_add_bits(format, nearest, grew) | ((grew | shrank) & one);
    __m128i outwards = rounding == FP_TO_PLUS_INFINITY ? ~negative : negative;
    return fp_host_add_bits(format, nearest, (grew & ~outwards) | (shrank & outwards & one));
}

INLINE __m128i fp_wide_narrow(FpFormat format, __m256i x, FpRounding rounding)
{
    if (format == FP_HALF && rounding != FP_TO_ODD)
        return rounding == FP_TO_NEAREST         ? _mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_NEAREST_INT)
               : rounding == FP_TO_ZERO          ? _mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_ZERO)
               : rounding == FP_TO_PLUS_INFINITY ? _mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_POS_INF)
                                                 : _mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_NEG_INF);
    __m128i nearest = format == FP_HALF ? _mm256_cvtps_ph((__m256)x, _MM_FROUND_TO_NEAREST_INT)
                                        : (__m128i)_mm256_cvtpd_ps((__m256d)x);
    if (rounding == FP_TO_NEAREST)
        return nearest;
    __m256i before = fp_wide_abs(format, x), after = fp_wide_abs(format, fp_wide_of(format, nearest));
    return fp_host_redirect(format, nearest, fp_wide_narrow_mask(format, fp_wide_less(format, before, after)),
                            fp_wide_narrow_mask(format, fp_wide_less(format, after, before)), rounding);
}

/* FPRound to half or single precision, of values that round as the exact ones do. A NaN stays one. */
INLINE __m128i fp_wide_round(FpFormat format, __m256i x, FpRounding rounding, bool flush, FpEnv *env)
{
    __m256i magnitude = fp_wide_abs(format, x), smallest = fp_wide_power_of_two(format, 1 - fp_bias(format));
    if (flush) {
        __m256i lost = magnitude & fp_wide_less(format, magnitude, smallest);
        if (!(env->flags & FP_UNDERFLOW))
            fp_wide_raise(env, FP_UNDERFLOW, fp_wide_differ(format, lost, _mm256_setzero_si256()));
        x ^= lost;
    }
    __m128i result = fp_wide_narrow(format, x, rounding);
    /* Most of the time there is no new flag, and a comparison or two shows it. */
    __m256i large = fp_wide_power_of_two(format, fp_bias(format));
    if (env->flags & FP_INEXACT &&
        (env->flags & FP_UNDERFLOW || !fp_wide_any(fp_wide_less(format, magnitude, smallest))) &&
        (env->flags & FP_OVERFLOW || !fp_wide_any(fp_wide_less(format, large, magnitude))))
        return result;
    __m256i rounded = fp_wide_of(format, result), inexact = fp_wide_differ(format, rounded, x);
    if (!fp_wide_any(inexact))
        return result;
    __m256i too_large = fp_wide_power_of_two(format, fp_bias(format) + 1);
    __m256i fits = fp_wide_less(format, magnitude, too_large) &
                   fp_wide_less(format, fp_wide_abs(format, rounded), too_large);
    fp_wide_raise(env, FP_INEXACT, inexact);
    fp_wide_raise(env, FP_UNDERFLOW, inexact & fp_wide_less(format, magnitude, smallest));
    fp_wide_raise(env, FP_OVERFLOW, inexact & ~fits);
    return result;
}

/* FPRound of doubles that the host has rounded to nearest without underflow or overflow. `error` has the
 * sign of what they lack, and is zero if they are exact. */
INLINE __m128i fp_host_round_doubles(__m128i nearest, __m128i error, FpRounding rounding, FpEnv *env)
{
    __m128i inexact = ~fp_host_is_zero(FP_DOUBLE, error),
            overshot = fp_host_is_negative(FP_DOUBLE, nearest ^ error);
    fp_host_raise(env, FP_INEXACT, inexact);
    if (rounding == FP_TO_NEAREST)
        return nearest;
    __m128i result = fp_host_redirect(FP_DOUBLE, nearest, inexact & overshot, inexact & ~overshot, rounding);
    fp_host_raise(env, FP_OVERFLOW, inexact & fp_host_is_infinite(FP_DOUBLE, result));
    return result;
}
