/* The layout of each format, and its special values. */
#pragma once

#include "fp/fp.h"

INLINE unsigned fp_fraction_bits(FpFormat format)
{
    return format == FP_HALF ? 10 : format == FP_SINGLE ? 23 : format == FP_DOUBLE ? 52 : 7;
}

INLINE int fp_bias(FpFormat format)
{
    return format == FP_HALF ? 15 : format == FP_DOUBLE ? 1023 : 127;
}

INLINE bool fp_sign(FpFormat format, uint64_t x)
{
    return bit(x, fp_width(format) - 1);
}

INLINE uint64_t fp_zero(FpFormat format, bool sign)
{
    return (uint64_t)sign << (fp_width(format) - 1);
}

/* 2^exponent, which must be a normal number. */
INLINE uint64_t fp_power_of_two(FpFormat format, int exponent)
{
    return (uint64_t)(exponent + fp_bias(format)) << fp_fraction_bits(format);
}

INLINE uint64_t fp_smallest_normal(FpFormat format)
{
    return UINT64_C(1) << fp_fraction_bits(format);
}

INLINE uint64_t fp_infinity(FpFormat format, bool sign)
{
    return fp_zero(format, sign) | fp_power_of_two(format, fp_bias(format) + 1);
}

INLINE uint64_t fp_quiet_bit(FpFormat format)
{
    return UINT64_C(1) << (fp_fraction_bits(format) - 1);
}

INLINE uint64_t fp_default_nan(FpFormat format)
{
    return fp_infinity(format, false) | fp_quiet_bit(format);
}
