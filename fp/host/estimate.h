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

/* Takes the halves and singles whose estimates are normal, for which there is nothing to round or raise. */
INLINE bool fp_host_estimate(FpFormat format, unsigned lanes, __m128i x, bool root, __m128i *result)
{
    if (format == FP_DOUBLE)
        return false;
    FpHostWords in = (FpHostWords)fp_host_as_singles(format, lanes, x), sign = in & (root ? 0 : 0x80000000);
    FpHostWords exponent = (in ^ sign) >> 23, scaled = (in >> 15 & 0xff) | 0x100;
    int lowest = fp_bias(FP_SINGLE) + 1 - fp_bias(format),
        highest = fp_bias(FP_SINGLE) + fp_bias(format) - (root ? 0 : 2);
    if (UNLIKELY(fp_host_any256(lanes, (__m256i)((exponent - lowest) | (highest - exponent)))))
        return false;
    FpHostWords fraction = (fp_host_estimate_of(root ? scaled >> (exponent & 1) : scaled, root) & 0xff) << 15;
    __m256 estimate = (__m256)(sign | (root ? (380 - exponent) >> 1 : 253 - exponent) << 23 | fraction);
    return fp_host_deliver(format, lanes,
                           format == FP_HALF ? fp_host_narrow(lanes, estimate) : fp_host_low_half(estimate),
                           result);
}

INLINE bool fp_host_unsigned_estimate(unsigned lanes, __m128i x, bool root, __m128i *result)
{
    FpHostWords scaled = (FpHostWords)_mm256_zextsi128_si256(x) >> 23;
    FpHostWords too_small = (FpHostWords)((__v8si)scaled < (root ? 128 : 256));
    __m256 estimate = (__m256)(fp_host_estimate_of(scaled, root) << 23 | too_small);
    return fp_host_deliver(FP_SINGLE, lanes, fp_host_low_half(estimate), result);
}
