/* The arithmetic kernels. fp/host/host.h states their contract. */
#pragma once

#include "fp/host/half.h"
#include "fp/host/native.h"

INLINE bool fp_host_arithmetic(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                               __m128i *result, FpEnv *env)
{
    return format == FP_HALF ? fp_host_half_arithmetic(op, lanes, x, y, result, env)
                             : fp_host_native_arithmetic(op, format, lanes, x, y, result, env);
}

INLINE bool fp_host_add(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i *result, FpEnv *env)
{
    return fp_host_arithmetic(FP_HOST_ADD, format, lanes, x, y, result, env);
}

INLINE bool fp_host_sub(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i *result, FpEnv *env)
{
    return fp_host_arithmetic(FP_HOST_SUB, format, lanes, x, y, result, env);
}

INLINE bool fp_host_mul(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i *result, FpEnv *env)
{
    return fp_host_arithmetic(FP_HOST_MUL, format, lanes, x, y, result, env);
}

INLINE bool fp_host_div(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i *result, FpEnv *env)
{
    return fp_host_arithmetic(FP_HOST_DIV, format, lanes, x, y, result, env);
}

INLINE bool fp_host_sqrt(FpFormat format, unsigned lanes, __m128i x, __m128i *result, FpEnv *env)
{
    return fp_host_arithmetic(FP_HOST_SQRT, format, lanes, x, x, result, env);
}

/* Rounding to nearest is symmetric and NaNs are refused, so negating x negates a chained product too. */
INLINE bool fp_host_mul_add(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                            unsigned mac_flags, __m128i *result, FpEnv *env)
{
    addend = fp_host_negate_if(format, addend, mac_flags & FP_MAC_NEGATE_ADDEND);
    x = fp_host_negate_if(format, x, mac_flags & FP_MAC_NEGATE_PRODUCT);
    if (format == FP_HALF)
        return fp_host_half_mul_add(lanes, addend, x, y, mac_flags & FP_MAC_CHAINED, result, env);
    if (!(mac_flags & FP_MAC_CHAINED))
        return fp_host_native_fused(format, lanes, addend, x, y, result, env);
    __m128i product;
    return fp_host_native_arithmetic(FP_HOST_MUL, format, lanes, x, y, &product, env) &&
           fp_host_native_arithmetic(FP_HOST_ADD, format, lanes, addend, product, result, env);
}

/* FMLAL: `lanes` singles in the addend, and as many halves in x and y. Their product is exact. */
INLINE bool fp_host_mul_add_widening(unsigned lanes, __m128i addend, __m128i x, __m128i y, __m128i *result,
                                     FpEnv *env)
{
    if (UNLIKELY(env->flush_half)) {
        x = fp_host_flush_halves(x);
        y = fp_host_flush_halves(y);
    }
    return fp_host_add(FP_SINGLE, lanes, addend, (__m128i)(_mm_cvtph_ps(x) * _mm_cvtph_ps(y)), result, env);
}
