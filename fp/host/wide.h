/* Lanes in a wider format, in an __m256i: eight halves as singles, or four singles as doubles. Two doubles
 * stay doubles. `format` is always the one that was widened.
 *
 * No half or single is subnormal once widened, and no sum, product or quotient of them is out of range. */
#pragma once

#include "fp/host/lanes.h"

INLINE __m256i fp_wide_of(FpFormat format, __m128i x)
{
    return format == FP_HALF     ? (__m256i)_mm256_cvtph_ps(x)
           : format == FP_SINGLE ? (__m256i)_mm256_cvtps_pd((__m128)x)
                                 : _mm256_broadcastsi128_si256(x);
}

INLINE FpFormat fp_wide_format(FpFormat format)
{
    return format == FP_HALF ? FP_SINGLE : FP_DOUBLE;
}

INLINE __m256i fp_wide_splat(FpFormat format, uint64_t lane)
{
    return format == FP_HALF ? fp_host_splat256(lane)
                             : (__m256i)_mm256_broadcastsd_pd((__m128d)fp_host_splat(FP_DOUBLE, lane));
}

INLINE __m256i fp_wide_power_of_two(FpFormat format, int exponent)
{
    return fp_wide_splat(format, fp_power_of_two(fp_wide_format(format), exponent));
}

INLINE __m256i fp_wide_sign(FpFormat format, __m256i x)
{
    return x & fp_wide_splat(format, fp_zero(fp_wide_format(format), true));
}

INLINE __m256i fp_wide_abs(FpFormat format, __m256i x)
{
    return x & fp_wide_splat(format, ones(fp_width(fp_wide_format(format)) - 1));
}

INLINE __m256i fp_wide_add(FpFormat format, __m256i x, __m256i y)
{
    return format == FP_HALF ? (__m256i)((__m256)x + (__m256)y) : (__m256i)((__m256d)x + (__m256d)y);
}

INLINE __m256i fp_wide_sub(FpFormat format, __m256i x, __m256i y)
{
    return format == FP_HALF ? (__m256i)((__m256)x - (__m256)y) : (__m256i)((__m256d)x - (__m256d)y);
}

INLINE __m256i fp_wide_mul(FpFormat format, __m256i x, __m256i y)
{
    return format == FP_HALF ? (__m256i)((__m256)x * (__m256)y) : (__m256i)((__m256d)x * (__m256d)y);
}

INLINE __m256i fp_wide_div(FpFormat format, __m256i x, __m256i y)
{
    return format == FP_HALF ? (__m256i)((__m256)x / (__m256)y) : (__m256i)((__m256d)x / (__m256d)y);
}

INLINE __m256i fp_wide_sqrt(FpFormat format, __m256i x)
{
    return format == FP_HALF ? (__m256i)_mm256_sqrt_ps((__m256)x) : (__m256i)_mm256_sqrt_pd((__m256d)x);
}

/* These three give masks, which are clear where there is a NaN. */

INLINE __m256i fp_wide_less(FpFormat format, __m256i x, __m256i y)
{
    return format == FP_HALF ? (__m256i)_mm256_cmp_ps((__m256)x, (__m256)y, _CMP_LT_OQ)
                             : (__m256i)_mm256_cmp_pd((__m256d)x, (__m256d)y, _CMP_LT_OQ);
}

INLINE __m256i fp_wide_differ(FpFormat format, __m256i x, __m256i y)
{
    return format == FP_HALF ? (__m256i)_mm256_cmp_ps((__m256)x, (__m256)y, _CMP_NEQ_OQ)
                             : (__m256i)_mm256_cmp_pd((__m256d)x, (__m256d)y, _CMP_NEQ_OQ);
}

INLINE __m256i fp_wide_is_zero(FpFormat format, __m256i x)
{
    return format == FP_HALF ? (__m256i)_mm256_cmp_ps((__m256)x, _mm256_setzero_ps(), _CMP_EQ_OQ)
                             : (__m256i)_mm256_cmp_pd((__m256d)x, _mm256_setzero_pd(), _CMP_EQ_OQ);
}

INLINE bool fp_wide_any(__m256i mask)
{
    return _mm256_movemask_epi8(mask);
}

/* A mask of wide lanes as one of the format's own. */
INLINE __m128i fp_wide_narrow_mask(FpFormat format, __m256i mask)
{
    __m128i low = _mm256_castsi256_si128(mask);
    return format == FP_DOUBLE ? low : _mm_packs_epi32(low, _mm256_extracti128_si256(mask, 1));
}

/* TwoSum: exactly what x + y lost in being rounded to `sum`, or a NaN if that is not finite. */
INLINE __m256i fp_wide_sum_error(FpFormat format, __m256i x, __m256i y, __m256i sum)
{
    __m256i y_part = fp_wide_sub(format, sum, x), x_part = fp_wide_sub(format, sum, y_part);
    return fp_wide_add(format, fp_wide_sub(format, x, x_part), fp_wide_sub(format, y, y_part));
}

/* Where the sum has an error, step back to the truncated sum and make it odd. It then rounds to the format
 * as the exact sum does, in every direction. */
INLINE __m256i fp_wide_sum_to_odd(FpFormat format, __m256i x, __m256i y)
{
    __m256i sum = fp_wide_add(format, x, y), error = fp_wide_sum_error(format, x, y, sum);
    __m256i inexact = fp_wide_differ(format, error, _mm256_setzero_si256()),
            overshot = (sum ^ error) & inexact;
    if (format == FP_HALF)
        return _mm256_sub_epi32(sum, _mm256_srli_epi32(overshot, 31)) | _mm256_srli_epi32(inexact, 31);
    return _mm256_sub_epi64(sum, _mm256_srli_epi64(overshot, 63)) | _mm256_srli_epi64(inexact, 63);
}
