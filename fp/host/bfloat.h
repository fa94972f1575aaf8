/* The BFloat16 dot-product kernel. fp/host/host.h states its contract. */
#pragma once

#include "fp/host/general.h"
#include "fp/host/native.h"
#include "fp/host/wide.h"

/* The even or odd BFloat16 lanes, as singles. */
INLINE __m128i fp_host_widen_bfloats(__m128i x, bool odd)
{
    return odd ? _mm_blend_epi16(x, _mm_setzero_si128(), 0x55) : _mm_slli_epi32(x, 16);
}

INLINE __m128i fp_host_flush_bfloats(__m128i x)
{
    return ~_mm_subs_epu16(fp_host_splat(FP_HALF, 0x007f), x & fp_host_splat(FP_HALF, 0x7f80)) & x;
}

/* A verdict: sums of three such terms might overflow, or be subnormal. */
INLINE __m128i fp_host_immoderate(__m128i x)
{
    return ~fp_host_below(FP_SINGLE, x, fp_power_of_two(FP_SINGLE, 125)) |
           (fp_host_small(FP_SINGLE, x) & fp_host_nonzero(FP_SINGLE, x));
}

/* Singles are what halves widen to. */
INLINE __m128i fp_host_add_to_odd(__m128i x, __m128i y)
{
    return _mm256_castsi256_si128(
        fp_wide_sum_to_odd(FP_HALF, _mm256_zextsi128_si256(x), _mm256_zextsi128_si256(y)));
}

/* The products are exact, or so tiny that the host too makes them zero. */
INLINE bool fp_host_bfloat_dot_add(unsigned lanes, __m128i addend, __m128i x, __m128i y, __m128i *result)
{
    x = fp_host_flush_bfloats(x);
    y = fp_host_flush_bfloats(y);
    __m128i even = fp_host_op(FP_HOST_MUL, FP_SINGLE, 4, fp_host_widen_bfloats(x, false),
                              fp_host_widen_bfloats(y, false));
    __m128i odd =
        fp_host_op(FP_HOST_MUL, FP_SINGLE, 4, fp_host_widen_bfloats(x, true), fp_host_widen_bfloats(y, true));
    if (LIKELY(!fp_host_any(FP_SINGLE, lanes,
                            fp_host_immoderate(addend) | fp_host_immoderate(even) | fp_host_immoderate(odd))))
        return fp_host_deliver(FP_SINGLE, lanes, fp_host_add_to_odd(addend, fp_host_add_to_odd(even, odd)),
                               result);
    if (!FP_HOST_MAY_CALL)
        return false;
    return fp_host_deliver(FP_SINGLE, lanes, fp_host_general_bfloat_dot_add(addend, x, y), result);
}
