/* The kernels for the eight-bit estimates. fp/host/host.h states their contract. */
#pragma once

#include "fp/host/convert.h"

typedef uint32_t FpHostWords __attribute__((vector_size(32)));

/* RecipEstimate or RecipSqrtEstimate, from nine leading bits. Of the few hundred values that are truncated
 * here, none is near enough to an integer for the host's rounding to matter. */
INLINE FpHostWords fp_host_estimate_of(FpHostWords scaled, bool root)
{
    FpHostWords wide = (FpHostWords)((__v8si)scaled > 255);
    FpHostWords midpoint = root ? (2 * scaled + 1 - (wide & 1)) | (wide & 2) : 2 * scaled + 1;
    __m256 quotient = (root ? 0x1p28f : 0x1p19f) / _mm256_cvtepi32_ps((__m256i)midpoint);
    return ((FpHostWords)_mm256_cvttps_epi32(root ? _mm256_sqrt_ps(quotient) : quotient) + 1) >> 1;
}

/* The estimates of normal singles or doubles, if those are normal too. Only a double's top word takes part.
 */
INLINE __m256i fp_host_estimate_of_normals(FpFormat format, __m256i x, bool root)
{
    unsigned point = fp_fraction_bits(format) % 32, bias = fp_bias(format);
    FpHostWords in = (FpHostWords)x, sign = in & 0x80000000;
    FpHostWords exponent = (in ^ sign) >> point, scaled = (in >> (point - 8) & 0xff) | 0x100;
    FpHostWords fraction = fp_host_estimate_of(root ? scaled >> (exponent & 1) : scaled, root) & 0xff;
    exponent = root ? (3 * bias - 1 - exponent) >> 1 : 2 * bias - 1 - exponent;
    __m256i estimate = (__m256i)(sign | exponent << point | fraction << (point - 8));
    return format == FP_DOUBLE ? _mm256_blend_epi32(estimate, _mm256_setzero_si256(), 0x55) : estimate;
}

/* Takes the numbers that are normal and have normal estimates, for which there is nothing to round or raise.
 */
INLINE bool fp_host_usual_estimate(FpFormat format, unsigned lanes, __m128i x, bool root, __m128i *result)
{
    uint64_t highest =
        root ? fp_infinity(format, false) - 1 : fp_power_of_two(format, fp_bias(format) - 1) - 1;
    __m128i tested = root ? x : fp_host_abs(format, x);
    if (UNLIKELY(fp_host_any(
            format, lanes,
            fp_host_greater_bits(format, fp_host_splat(format, fp_smallest_normal(format)), tested) |
                fp_host_greater_bits(format, tested, fp_host_splat(format, highest)))))
        return false;
    __m256i wide = format == FP_HALF ? (__m256i)fp_host_widen(lanes, x) : _mm256_zextsi128_si256(x);
    __m256 estimate = (__m256)fp_host_estimate_of_normals(format == FP_HALF ? FP_SINGLE : format, wide, root);
    return fp_host_deliver(format, lanes,
                           format == FP_HALF ? fp_host_narrow(lanes, estimate) : fp_host_low_half(estimate),
                           result);
}

INLINE bool fp_host_estimate(FpFormat format, unsigned lanes, __m128i x, bool root, __m128i *result,
                             FpEnv *env)
{
    if (LIKELY(fp_host_usual_estimate(format, lanes, x, root, result)))
        return true;
    if (!FP_HOST_MAY_CALL)
        return false;
    x = fp_host_repeat(format, lanes, x);
    return fp_host_deliver(format, lanes, fp_host_general_estimate(format, x, root, env), result);
}

INLINE bool fp_host_unsigned_estimate(unsigned lanes, __m128i x, bool root, __m128i *result)
{
    FpHostWords scaled = (FpHostWords)_mm256_zextsi128_si256(x) >> 23;
    FpHostWords too_small = (FpHostWords)((__v8si)scaled < (root ? 128 : 256));
    __m256 estimate = (__m256)(fp_host_estimate_of(scaled, root) << 23 | too_small);
    return fp_host_deliver(FP_SINGLE, lanes, fp_host_low_half(estimate), result);
}
