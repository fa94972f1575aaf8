/* The comparison, minimum and maximum kernels. fp/host/host.h states their contract. The usual case has no
 * NaNs, which are all that tells MIN from MINNM, or a quiet comparison from a signalling one. */
#pragma once

#include "fp/host/general.h"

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

INLINE __m128i fp_host_extremum_of_numbers(FpFormat format, __m128i x, __m128i y, bool minimum)
{
    return format == FP_HALF     ? fp_host_half_extremum(x, y, minimum)
           : format == FP_SINGLE ? fp_host_single_extremum((__m128)x, (__m128)y, minimum)
                                 : fp_host_double_extremum((__m128d)x, (__m128d)y, minimum);
}

INLINE bool fp_host_extremum(FpFormat format, unsigned lanes, __m128i x, __m128i y, bool minimum,
                             bool prefer_number, __m128i *result, FpEnv *env)
{
    if (LIKELY(fp_host_read_numbers(format, lanes, &x, &y, env)))
        return fp_host_deliver(format, lanes, fp_host_extremum_of_numbers(format, x, y, minimum), result);
    if (!FP_HOST_MAY_CALL)
        return false;
    x = fp_host_repeat(format, lanes, x);
    y = fp_host_repeat(format, lanes, y);
    return fp_host_deliver(format, lanes, fp_host_general_extremum(format, x, y, minimum, prefer_number, env),
                           result);
}

/* Without NaNs, the order of the reduction makes no difference. */
INLINE bool fp_host_extremum_across(FpFormat format, unsigned lanes, __m128i x, bool minimum,
                                    bool prefer_number, __m128i *result, FpEnv *env)
{
    if (LIKELY(fp_host_read_numbers(format, lanes, &x, &x, env))) {
#pragma GCC unroll 3
        for (unsigned width = fp_width(format) * lanes / 2; width >= fp_width(format); width /= 2) {
            __m128i upper = width == 64 ? _mm_unpackhi_epi64(x, x) : _mm_srli_epi64(x, width);
            x = fp_host_extremum_of_numbers(format, x, upper, minimum);
        }
        return fp_host_deliver(format, 1, x, result);
    }
    if (!FP_HOST_MAY_CALL)
        return false;
    x = fp_host_repeat(format, lanes, x);
    return fp_host_deliver(
        format, 1, fp_host_general_extremum_across(format, lanes, x, minimum, prefer_number, env), result);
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

/* At most one of these is true. */
typedef struct FpHostOrder {
    bool less, equal, unordered;
} FpHostOrder;

/* Written so, all three answers come from the flags of one host comparison. */
INLINE bool fp_host_compare_numbers(FpFormat format, __m128i x, __m128i y, FpHostOrder *order)
{
    if (format == FP_DOUBLE) {
        double a = ((__m128d)x)[0], b = ((__m128d)y)[0];
        *order = (FpHostOrder){!__builtin_isgreaterequal(a, b), !__builtin_islessgreater(a, b), false};
        return !__builtin_isunordered(a, b);
    }
    float a = (format == FP_HALF ? _mm_cvtph_ps(x) : (__m128)x)[0],
          b = (format == FP_HALF ? _mm_cvtph_ps(y) : (__m128)y)[0];
    *order = (FpHostOrder){!__builtin_isgreaterequal(a, b), !__builtin_islessgreater(a, b), false};
    return !__builtin_isunordered(a, b);
}

INLINE bool fp_host_compare(FpFormat format, __m128i x, __m128i y, bool signal_quiet_nans, FpHostOrder *order,
                            FpEnv *env)
{
    if ((LIKELY(!fp_host_flushes(format, env)) || fp_host_read_numbers(format, 1, &x, &y, env)) &&
        LIKELY(fp_host_compare_numbers(format, x, y, order)))
        return true;
    if (!FP_HOST_MAY_CALL)
        return false;
    FpOrder nzcv = fp_host_general_compare(format, fp_host_repeat(format, 1, x), fp_host_repeat(format, 1, y),
                                           signal_quiet_nans, env);
    *order = (FpHostOrder){nzcv == FP_LESS, nzcv == FP_EQUAL, nzcv == FP_UNORDERED};
    return true;
}

INLINE __m128i fp_host_relate_numbers(FpFormat format, __m128i x, __m128i y, FpHostRelation relation)
{
    __m128i greater = fp_host_greater(format, x, y), less = fp_host_greater(format, y, x);
    if (relation == FP_HOST_GREATER)
        return greater;
    return ~(relation == FP_HOST_EQUAL ? _mm_or_si128(greater, less) : less);
}

/* Each lane of the result is all ones where the relation holds. Only equality is a quiet comparison. */
INLINE bool fp_host_compare_lanes(FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                  FpHostRelation relation, __m128i *result, FpEnv *env)
{
    if (LIKELY(fp_host_read_numbers(format, lanes, &x, &y, env)))
        return fp_host_deliver(format, lanes, fp_host_relate_numbers(format, x, y, relation), result);
    if (!FP_HOST_MAY_CALL)
        return false;
    x = fp_host_repeat(format, lanes, x);
    y = fp_host_repeat(format, lanes, y);
    return fp_host_deliver(format, lanes, fp_host_general_compare_lanes(format, x, y, relation, env), result);
}
