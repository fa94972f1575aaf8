/* Two more cases of single- and double-precision arithmetic that a stencil takes, because each lasts for one
 * instruction after another: data that has so far been exact, and a scalar that is infinite or a quiet NaN.
 * Neither raises a flag. A function here returns false, having changed nothing, for any other case. */
#pragma once

#include "fp/host/classify.h"
#include "fp/host/native.h"

/* Whether to check for exactness. The operands must be so far from tiny that FZ does not matter, and that the
 * error of a product cannot underflow to zero. */
INLINE bool fp_host_may_be_exact(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                 const FpEnv *env)
{
    int lowest = fp_host_small_exponent(format) / 2;
    return !(env->flags & FP_INEXACT) && env->rounding == FP_TO_NEAREST &&
           !fp_host_any(format, lanes,
                        fp_host_either_below(format, x, y, lowest) |
                            fp_host_either_below(format, addend, addend, lowest));
}

/* A verdict: `value`, which the host made of x and y, is rounded or is not finite. Undoing the operation
 * shows it. Of the two ways to undo a sum, the one that subtracts the larger term is exact. */
INLINE __m128i fp_host_inexact(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                               __m128i value)
{
    if (fp_host_is_sum(op)) {
        bool add = op == FP_HOST_ADD;
        __m128i first = fp_host_op(add ? FP_HOST_SUB : FP_HOST_ADD, format, lanes, value, y),
                second = fp_host_op(FP_HOST_SUB, format, lanes, add ? value : x, add ? x : value);
        return fp_host_differ(format, first, x) | fp_host_differ(format, second, y);
    }
    if (op == FP_HOST_MUL)
        return fp_host_nonzero(format, fp_host_fma(format, lanes, value, x, y, FP_MAC_NEGATE_ADDEND));
    __m128i residue =
        fp_host_fma(format, lanes, x, value, op == FP_HOST_DIV ? y : value, FP_MAC_NEGATE_ADDEND);
    return fp_host_nonzero(format, residue) | fp_host_either_subnormal(format, value, value);
}

/* A scalar is classified in a general register, where branches keep the tests from delaying the result.
 * Doubling drops the sign. */
INLINE uint64_t fp_host_twice_bits(FpFormat format, __m128i x)
{
    return format == FP_SINGLE ? 2 * ((__v4su)x)[0] : 2 * (uint64_t)x[0];
}

INLINE bool fp_host_scalar_is_quiet_nan(FpFormat format, __m128i x)
{
    return fp_host_twice_bits(format, x) >= 2 * fp_default_nan(format);
}

INLINE bool fp_host_scalar_is_infinite_or_signalling(FpFormat format, __m128i x)
{
    return fp_host_twice_bits(format, x) - 2 * fp_infinity(format, false) < 2 * fp_quiet_bit(format);
}

/* Takes a scalar operation with an operand that is not finite, which leaves nothing to round. `value` is the
 * host's result. To do without an operand, pass another twice. */
INLINE bool fp_host_non_finite(FpFormat format, __m128i first, __m128i second, __m128i third, __m128i value,
                               __m128i *result, const FpEnv *env)
{
    if (UNLIKELY(env->flush) && fp_host_any(format, 1,
                                            fp_host_either_subnormal(format, first, second) |
                                                fp_host_either_subnormal(format, third, third)))
        return false;
    if (fp_host_scalar_is_infinite_or_signalling(format, first) ||
        fp_host_scalar_is_infinite_or_signalling(format, second) ||
        fp_host_scalar_is_infinite_or_signalling(format, third))
        return !fp_host_any(format, 1, fp_host_is_nan(format, value)) &&
               fp_host_deliver(format, 1, value, result);
    if (fp_host_scalar_is_quiet_nan(format, first))
        value = first;
    else if (fp_host_scalar_is_quiet_nan(format, second))
        value = second;
    else if (fp_host_scalar_is_quiet_nan(format, third))
        value = third;
    else
        return false;
    return fp_host_deliver(format, 1,
                           UNLIKELY(env->default_nan) ? fp_host_splat(format, fp_default_nan(format)) : value,
                           result);
}

INLINE bool fp_host_non_finite_arithmetic(FpHostOp op, FpFormat format, __m128i x, __m128i y, __m128i *result,
                                          const FpEnv *env)
{
    return fp_host_non_finite(format, x, y, y, fp_host_op(op, format, 1, x, y), result, env);
}

INLINE bool fp_host_shortcut_arithmetic(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                        __m128i *result, const FpEnv *env)
{
    x = fp_host_operand(format, lanes, x);
    y = fp_host_operand(format, lanes, y);
    if (fp_host_may_be_exact(format, lanes, (__m128i){0}, x, y, env)) {
        __m128i value = fp_host_op(op, format, lanes, x, y);
        if (!fp_host_any(format, lanes, fp_host_inexact(op, format, lanes, x, y, value)))
            return fp_host_deliver(format, lanes, value, result);
    }
    return lanes == 1 && fp_host_non_finite_arithmetic(op, format, x, y, result, env);
}

INLINE bool fp_host_shortcut_mul_add(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                     unsigned mac_flags, __m128i *result, const FpEnv *env)
{
    bool subtract = mac_flags & FP_MAC_NEGATE_PRODUCT;
    addend = fp_host_negate_if(format, addend, mac_flags & FP_MAC_NEGATE_ADDEND);
    addend = fp_host_operand(format, lanes, addend);
    x = fp_host_operand(format, lanes, x);
    y = fp_host_operand(format, lanes, y);
    if (fp_host_may_be_exact(format, lanes, addend, x, y, env)) {
        /* If the product is exact, fusing makes no difference. */
        FpHostOp op = subtract ? FP_HOST_SUB : FP_HOST_ADD;
        __m128i product = fp_host_op(FP_HOST_MUL, format, lanes, x, y),
                sum = fp_host_op(op, format, lanes, addend, product);
        if (!fp_host_any(format, lanes,
                         fp_host_inexact(FP_HOST_MUL, format, lanes, x, y, product) |
                             fp_host_inexact(op, format, lanes, addend, product, sum)))
            return fp_host_deliver(format, lanes, sum, result);
    }
    if (lanes > 1)
        return false;
    if (!(mac_flags & FP_MAC_CHAINED)) {
        x = fp_host_negate_if(format, x, subtract);
        return fp_host_non_finite(format, addend, x, y, fp_host_fma(format, 1, addend, x, y, 0), result, env);
    }
    __m128i product;
    return (fp_host_native_arithmetic(FP_HOST_MUL, format, 1, x, y, &product, env) ||
            fp_host_non_finite_arithmetic(FP_HOST_MUL, format, x, y, &product, env)) &&
           fp_host_non_finite_arithmetic(FP_HOST_ADD, format, addend,
                                         fp_host_negate_if(format, product, subtract), result, env);
}
