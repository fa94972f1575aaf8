/* Masks of the lanes that hold each kind of value, in any format, and the choice among quiet NaNs. */
#pragma once

#include "fp/host/lanes.h"

INLINE __m128i fp_host_is_nan(FpFormat format, __m128i x)
{
    if (format == FP_HALF)
        return fp_host_greater_bits(format, fp_host_abs(format, x),
                                    fp_host_splat(format, fp_infinity(format, false)));
    return format == FP_SINGLE ? (__m128i)_mm_cmpunord_ps((__m128)x, (__m128)x)
                               : (__m128i)_mm_cmpunord_pd((__m128d)x, (__m128d)x);
}

INLINE __m128i fp_host_select(__m128i mask, __m128i chosen, __m128i otherwise)
{
    return _mm_blendv_epi8(otherwise, chosen, mask);
}

INLINE __m128i fp_host_is_zero(FpFormat format, __m128i x)
{
    return fp_host_same_bits(format, fp_host_abs(format, x), _mm_setzero_si128());
}

INLINE __m128i fp_host_is_infinite(FpFormat format, __m128i x)
{
    return fp_host_same_bits(format, fp_host_abs(format, x),
                             fp_host_splat(format, fp_infinity(format, false)));
}

INLINE __m128i fp_host_is_finite(FpFormat format, __m128i x)
{
    return fp_host_greater_bits(format, fp_host_splat(format, fp_infinity(format, false)),
                                fp_host_abs(format, x));
}

/* Adding the quiet bit to the magnitude makes a quiet NaN negative. */
INLINE __m128i fp_host_is_signalling(FpFormat format, __m128i x)
{
    return fp_host_greater_bits(format,
                                fp_host_add_integer(format, fp_host_abs(format, x), fp_quiet_bit(format)),
                                fp_host_splat(format, fp_default_nan(format)));
}

INLINE __m128i fp_host_is_negative(FpFormat format, __m128i x)
{
    return fp_host_greater_bits(format, _mm_setzero_si128(), x);
}

INLINE __m128i fp_host_zero_times_infinity(FpFormat format, __m128i x, __m128i y)
{
    return (fp_host_is_zero(format, x) & fp_host_is_infinite(format, y)) |
           (fp_host_is_infinite(format, x) & fp_host_is_zero(format, y));
}

/* FPProcessNaNs3, for the lanes of `result` in the mask `nans`. One that has no NaN among its operands was
 * invalid. False if an operand is signalling, or Invalid has yet to be raised. To do without an operand,
 * pass another twice. */
INLINE bool fp_host_choose_quiet_nans(FpFormat format, unsigned lanes, __m128i *result, __m128i nans,
                                      __m128i first, __m128i second, __m128i third, const FpEnv *env)
{
    __m128i first_is_nan = fp_host_is_nan(format, first), second_is_nan = fp_host_is_nan(format, second),
            third_is_nan = fp_host_is_nan(format, third),
            chosen = fp_host_splat(format, fp_default_nan(format));
    __m128i refused = fp_host_is_signalling(format, first) | fp_host_is_signalling(format, second) |
                      fp_host_is_signalling(format, third);
    if (!(env->flags & FP_INVALID))
        refused |= nans & ~(first_is_nan | second_is_nan | third_is_nan);
    if (UNLIKELY(fp_host_any(format, lanes, refused)))
        return false;
    if (!env->default_nan)
        chosen |=
            fp_host_select(first_is_nan, first, fp_host_select(second_is_nan, second, third & third_is_nan));
    *result = fp_host_select(nans, chosen, *result);
    return true;
}
