/* The arithmetic kernels. fp/host/host.h states their contract. */
#pragma once

#include "fp/host/exact.h"
#include "fp/host/general.h"
#include "fp/host/half.h"
#include "fp/host/native.h"

/* With `mulx`, a product of zero and infinity is 2. A square root passes its operand twice. */
INLINE bool fp_host_arithmetic(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y, bool mulx,
                               __m128i *result, FpEnv *env)
{
    if (LIKELY(format == FP_HALF ? fp_host_half_arithmetic(op, lanes, x, y, mulx, result, env)
                                 : fp_host_native_arithmetic(op, format, lanes, x, y, result, env)))
        return true;
    if (FP_HOST_SHORTCUTS && format != FP_HALF && !mulx &&
        fp_host_shortcut_arithmetic(op, format, lanes, x, y, result, env))
        return true;
    if (!FP_HOST_MAY_CALL)
        return false;
    x = fp_host_repeat(format, lanes, x);
    y = fp_host_repeat(format, lanes, y);
    return fp_host_deliver(format, lanes, fp_host_general_arithmetic(op, format, x, y, mulx, env), result);
}

INLINE bool fp_host_usual_mul_add(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                  unsigned mac_flags, __m128i *result, const FpEnv *env)
{
    return format == FP_HALF ? fp_host_half_mul_add(lanes, addend, x, y, mac_flags, result, env)
                             : fp_host_native_mul_add(format, lanes, addend, x, y, mac_flags, result, env);
}

INLINE bool fp_host_mul_add(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                            unsigned mac_flags, __m128i *result, FpEnv *env)
{
    if (LIKELY(fp_host_usual_mul_add(format, lanes, addend, x, y, mac_flags, result, env)))
        return true;
    if (FP_HOST_SHORTCUTS && format != FP_HALF &&
        fp_host_shortcut_mul_add(format, lanes, addend, x, y, mac_flags, result, env))
        return true;
    if (!FP_HOST_MAY_CALL)
        return false;
    addend = fp_host_repeat(format, lanes, addend);
    x = fp_host_repeat(format, lanes, x);
    y = fp_host_repeat(format, lanes, y);
    return fp_host_deliver(format, lanes, fp_host_general_mul_add(format, addend, x, y, mac_flags, env),
                           result);
}

/* FMLAL: `lanes` singles in the addend, and as many halves in x and y. Their product is exact. */
INLINE bool fp_host_mul_add_widening(unsigned lanes, __m128i addend, __m128i x, __m128i y, __m128i *result,
                                     FpEnv *env)
{
    if (UNLIKELY(env->flush_half)) {
        x = fp_host_flush_halves(x);
        y = fp_host_flush_halves(y);
    }
    __m128i product = (__m128i)(_mm_cvtph_ps(x) * _mm_cvtph_ps(y));
    if (LIKELY(fp_host_native_arithmetic(FP_HOST_ADD, FP_SINGLE, lanes, addend, product, result, env)))
        return true;
    if (!FP_HOST_MAY_CALL)
        return false;
    addend = fp_host_repeat(FP_SINGLE, lanes, addend);
    x = fp_host_repeat(FP_HALF, lanes, x);
    y = fp_host_repeat(FP_HALF, lanes, y);
    return fp_host_deliver(FP_SINGLE, lanes, fp_host_general_mul_add_widening(addend, x, y, env), result);
}

/* 2 or 3, from which a Newton-Raphson step subtracts its product. */
INLINE __m128i fp_host_newton_constant(FpFormat format, bool root)
{
    return fp_host_splat(format, fp_power_of_two(format, 1) | (root ? fp_quiet_bit(format) : 0));
}

INLINE bool fp_host_newton_step(FpFormat format, unsigned lanes, __m128i x, __m128i y, bool root, bool fused,
                                __m128i *result, FpEnv *env)
{
    unsigned mac_flags = FP_MAC_NEGATE_PRODUCT | (fused ? 0 : FP_MAC_CHAINED);
    __m128i step, constant = fp_host_newton_constant(format, root);
    if (LIKELY(fp_host_usual_mul_add(format, lanes, constant, x, y, mac_flags, &step, env))) {
        /* Lowering the exponent halves a finite number, unless the half would be zero or subnormal. */
        __m128i halved = fp_host_add_integer(format, step, -fp_smallest_normal(format));
        __m128i lowest = fp_host_splat(format, 2 * fp_smallest_normal(format));
        __m128i unfit = fp_host_greater_bits(format, lowest, fp_host_abs(format, step));
        if (format == FP_HALF) /* a shortcut lets these through, but a step has its own rules for them */
            unfit |= ~fp_host_is_finite(format, step);
        if (LIKELY(!fp_host_any(format, lanes, unfit)))
            return fp_host_deliver(format, lanes, root ? halved : step, result);
    }
    if (!FP_HOST_MAY_CALL)
        return false;
    x = fp_host_repeat(format, lanes, x);
    y = fp_host_repeat(format, lanes, y);
    return fp_host_deliver(format, lanes, fp_host_general_newton_step(format, x, y, root, fused, env),
                           result);
}
