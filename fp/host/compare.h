/* The comparison, minimum and maximum kernels. fp/host/host.h states their contract. They refuse NaNs, which
 * are all that tells MIN from MINNM, or a quiet comparison from a signalling one. */
#pragma once

#include "fp/host/lanes.h"

/* Halves sort as signed integers do, unless both are negative. */
INLINE __m128i fp_host_half_extremum(__m128i x, __m128i y, bool minimum)
{
    __m128i x_greater = _mm_cmpgt_epi16(x, y) ^ _mm_srai_epi16(x & y, 15);
    return ((x ^ y) & x_greater) ^ (minimum ? x : y);
}

/* Given two zeros the host returns the second, so asking both ways round yields both signs. */
INLINE __m128i fp_host_single_extremum(__m128 x, __m128 y, bool minimum)
{
    return minimum ? (__m128i)_mm_min_ps(x, y) | (__m128i)_mm_min_ps(y, x)
                   : (__m128i)_mm_max_ps(x, y) & (__m128i)_mm_max_ps(y, x);
}

INLINE __m128i fp_host_double_extremum(__m128d x, __m128d y, bool minimum)
{
    return minimum ? (__m128i)_mm_min_pd(x, y) | (__m128i)_mm_min_pd(y, x)
                   : (__m128i)_mm_max_pd(x, y) & (__m128i)_mm_max_pd(y, x);
}

INLINE bool fp_host_extremum(FpFormat format, unsigned lanes, __m128i x, __m128i y, FpExtremum which,
                             __m128i *result, FpEnv *env)
{
    if (UNLIKELY(!fp_host_read_numbers(format, lanes, &x, &y, env)))
        return false;
    bool minimum = which == FP_MIN || which == FP_MIN_NUMBER;
    __m128i value = format == FP_HALF     ? fp_host_half_extremum(x, y, minimum)
                    : format == FP_SINGLE ? fp_host_single_extremum((__m128)x, (__m128)y, minimum)
                                          : fp_host_double_extremum((__m128d)x, (__m128d)y, minimum);
    return fp_host_deliver(format, lanes, value, result);
}

/* All ones where x > y. */
INLINE __m128i fp_host_greater(FpFormat format, __m128i x, __m128i y)
{
    if (format == FP_HALF)
        return _mm_cmpgt_epi16(_mm_sign_epi16(fp_host_abs(format, x), x),
                               _mm_sign_epi16(fp_host_abs(format, y), y));
    return format == FP_SINGLE ? (__m128i)_mm_cmpgt_ps((__m128)x, (__m128)y)
                               : (__m128i)_mm_cmpgt_pd((__m128d)x, (__m128d)y);
}

INLINE bool fp_host_compare(FpFormat format, __m128i x, __m128i y, bool *less, bool *equal, FpEnv *env)
{
    if (UNLIKELY(format == FP_HALF ? env->flush_half : env->flush) &&
        !fp_host_read_numbers(format, 1, &x, &y, env))
        return false;
    /* Written so, all three answers come from the flags of one host comparison. */
    if (format == FP_DOUBLE) {
        double a = ((__m128d)x)[0], b = ((__m128d)y)[0];
        *less = !__builtin_isgreaterequal(a, b);
        *equal = !__builtin_islessgreater(a, b);
        return LIKELY(!__builtin_isunordered(a, b));
    }
    float a = (format == FP_HALF ? _mm_cvtph_ps(x) : (__m128)x)[0],
          b = (format == FP_HALF ? _mm_cvtph_ps(y) : (__m128)y)[0];
    *less = !__builtin_isgreaterequal(a, b);
    *equal = !__builtin_islessgreater(a, b);
    return LIKELY(!__builtin_isunordered(a, b));
}

typedef enum FpHostRelation { FP_HOST_EQUAL, FP_HOST_GREATER_OR_EQUAL, FP_HOST_GREATER } FpHostRelation;

/* Each lane of the result is all ones where the relation holds, and zero elsewhere. */
INLINE bool fp_host_compare_lanes(FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                  FpHostRelation relation, __m128i *result, FpEnv *env)
{
    if (UNLIKELY(!fp_host_read_numbers(format, lanes, &x, &y, env)))
        return false;
    __m128i greater = fp_host_greater(format, x, y), less = fp_host_greater(format, y, x);
    if (relation == FP_HOST_GREATER)
        return fp_host_deliver(format, lanes, greater, result);
    return fp_host_deliver(format, lanes, ~(relation == FP_HOST_EQUAL ? _mm_or_si128(greater, less) : less),
                           result);
}
