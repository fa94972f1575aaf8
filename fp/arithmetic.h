/* Addition and multiplication of unpacked operands, from which the compound operations are built. */
#pragma once

#include "fp/round.h"
#include "fp/unpack.h"

INLINE bool fp_is_zero_times_infinity(FpOperand a, FpOperand b)
{
    return (a.kind | b.kind) == (FP_KIND_ZERO | FP_KIND_INFINITY);
}

/* A term of a sum: a number or an infinity. */
typedef struct FpTerm {
    FpReal value;
    bool infinite;
} FpTerm;

INLINE FpTerm fp_term(FpOperand a, bool negate)
{
    a.value.sign ^= negate;
    return (FpTerm){a.value, a.kind == FP_KIND_INFINITY};
}

/* Neither is a NaN, and they are not zero and infinity. */
INLINE FpTerm fp_product_term(FpContext c, FpOperand a, FpOperand b)
{
    if (UNLIKELY((a.kind | b.kind) & FP_KIND_INFINITY))
        return (FpTerm){.value.sign = a.value.sign != b.value.sign, .infinite = true};
    return (FpTerm){.value = fp_exact_product(c, a.value, b.value)};
}

/* The product of two double-precision significands has 106 bits. */
INLINE FpContext fp_with_room_for_product(FpContext c)
{
    c.wide |= c.format == FP_DOUBLE;
    return c;
}

/* (a + b) * 2^scale, rounded once. */
INLINE uint64_t fp_add_terms(FpContext c, FpTerm a, FpTerm b, int scale)
{
    if (UNLIKELY(a.infinite || b.infinite)) {
        if (a.infinite && b.infinite && a.value.sign != b.value.sign)
            return fp_invalid_result(c, FP_INVALID_INFINITY_MINUS_INFINITY);
        return fp_infinity(c.format, a.infinite ? a.value.sign : b.value.sign);
    }
    FpReal sum = fp_exact_sum(c, a.value, b.value);
    sum.exponent += scale;
    return fp_round(c, sum, c.env->rounding);
}

/* FPAdd and FPSub. Subtraction leaves the sign of a NaN alone. */
INLINE uint64_t fp_add_operands(FpContext c, FpOperand a, FpOperand b, bool subtract)
{
    if (UNLIKELY((a.kind | b.kind) & FP_ANY_NAN))
        return fp_choose_nan(c, a, b);
    return fp_add_terms(c, fp_term(a, false), fp_term(b, subtract), 0);
}

/* FPMul */
INLINE uint64_t fp_mul_operands(FpContext c, FpOperand a, FpOperand b)
{
    if (UNLIKELY((a.kind | b.kind) & FP_ANY_NAN))
        return fp_choose_nan(c, a, b);
    if (UNLIKELY(fp_is_zero_times_infinity(a, b)))
        return fp_invalid_result(c, FP_INVALID_ZERO_TIMES_INFINITY);
    c = fp_with_room_for_product(c);
    FpTerm product = fp_product_term(c, a, b);
    return product.infinite ? fp_infinity(c.format, product.value.sign)
                            : fp_round(c, product.value, c.env->rounding);
}
