/* Single- and double-precision arithmetic, which the host has itself.
 *
 * The host's result is Arm's unless a NaN, an overflow, an underflow or flushing is involved. That leaves
 * Inexact: while it is clear, a kernel takes only what it can prove exact, so it never has a flag to set. */
#pragma once

#include "fp/host/lanes.h"

INLINE __m128d fp_host_double_op(FpHostOp op, bool scalar, __m128d x, __m128d y)
{
    switch (op) {
    case FP_HOST_ADD: return scalar ? _mm_add_sd(x, y) : _mm_add_pd(x, y);
    case FP_HOST_SUB: return scalar ? _mm_sub_sd(x, y) : _mm_sub_pd(x, y);
    case FP_HOST_MUL: return scalar ? _mm_mul_sd(x, y) : _mm_mul_pd(x, y);
    case FP_HOST_DIV: return scalar ? _mm_div_sd(x, y) : _mm_div_pd(x, y);
    default: return scalar ? _mm_sqrt_sd(x, x) : _mm_sqrt_pd(x);
    }
}

/* Unused lanes stay out of the arithmetic, because a subnormal there would cost a microcode assist. */
INLINE __m128i fp_host_op(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y)
{
    return format == FP_SINGLE ? (__m128i)fp_host_single_op(op, lanes == 1, (__m128)x, (__m128)y)
                               : (__m128i)fp_host_double_op(op, lanes == 1, (__m128d)x, (__m128d)y);
}

INLINE __m128i fp_host_operand(FpFormat format, unsigned lanes, __m128i x)
{
    return lanes == 1 ? x : fp_host_keep(format, lanes, x);
}

INLINE __m128i fp_host_fma(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i addend)
{
    if (format == FP_SINGLE)
        return (__m128i)(lanes == 1 ? _mm_fmadd_ss((__m128)x, (__m128)y, (__m128)addend)
                                    : _mm_fmadd_ps((__m128)x, (__m128)y, (__m128)addend));
    return (__m128i)(lanes == 1 ? _mm_fmadd_sd((__m128d)x, (__m128d)y, (__m128d)addend)
                                : _mm_fmadd_pd((__m128d)x, (__m128d)y, (__m128d)addend));
}

/* x * y - product, exactly, provided the product is not small. */
INLINE __m128i fp_host_residue(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i product)
{
    return fp_host_fma(format, lanes, x, y, fp_host_negate_if(format, product, true));
}

/* From here up, even the last bit of a double-length product is representable: 2^-100 and 2^-967. */
INLINE uint64_t fp_host_small_limit(FpFormat format)
{
    return (fp_fraction_bits(format) + 4) * fp_smallest_normal(format);
}

INLINE __m128i fp_host_small(FpFormat format, __m128i x)
{
    return fp_host_below(format, x, fp_host_small_limit(format));
}

/* Whether a lane is small or not finite, by one range check on its top 32 bits. A scalar needs fewer
 * instructions in a general register. */
INLINE bool fp_host_any_extreme(FpFormat format, unsigned lanes, __m128i x)
{
    unsigned shift = fp_width(format) - 32;
    uint32_t low = 2 * (fp_host_small_limit(format) >> shift),
             high = 2 * (fp_infinity(format, false) >> shift);
    if (lanes == 1)
        return 2 * ((__v4su)x)[format == FP_DOUBLE] - low >= high - low;
    __m128i moved = _mm_add_epi32(_mm_add_epi32(x, x), fp_host_splat(FP_SINGLE, 0x80000000 - low));
    return fp_host_any(format, lanes,
                       _mm_cmpgt_epi32(moved, fp_host_splat(FP_SINGLE, 0x7fffffff + high - low)));
}

INLINE bool fp_host_any_not_finite(FpFormat format, unsigned lanes, __m128i x)
{
    uint32_t infinity = fp_infinity(format, false) >> (fp_width(format) - 32);
    if (lanes == 1)
        return 2 * ((__v4su)x)[format == FP_DOUBLE] >= 2 * infinity;
    return fp_host_any(format, lanes, fp_host_not_finite(format, x));
}

/* A verdict: the result is a NaN, or an infinity that no `infinite_operand` accounts for. */
INLINE __m128i fp_host_went_wrong(FpFormat format, __m128i result, __m128i infinite_operand)
{
    return fp_host_differ(format, result, result) | (fp_host_not_finite(format, result) & ~infinite_operand);
}

INLINE __m128i fp_host_may_underflow(FpFormat format, __m128i x, __m128i y, __m128i result)
{
    return fp_host_small(format, result) & fp_host_nonzero(format, x) & fp_host_nonzero(format, y);
}

/* Subtracting the larger term from a rounded sum is exact, and gives the other only if the sum was. */
INLINE __m128i fp_host_sum_inexact(FpFormat format, unsigned lanes, __m128i x, __m128i y, __m128i sum)
{
    return fp_host_differ(format, fp_host_op(FP_HOST_SUB, format, lanes, sum, x), y) |
           fp_host_differ(format, fp_host_op(FP_HOST_SUB, format, lanes, sum, y), x);
}

/* Whether x * y may differ from `product`. */
INLINE __m128i fp_host_product_doubtful(FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                        __m128i product)
{
    return fp_host_nonzero(format, fp_host_residue(format, lanes, x, y, product)) |
           fp_host_may_underflow(format, x, y, product);
}

/* Whether x * y may differ from sum - addend. Each is split into its rounded value and its error. */
INLINE __m128i fp_host_fused_doubtful(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                      __m128i sum)
{
    __m128i product = fp_host_op(FP_HOST_MUL, format, lanes, x, y);
    __m128i difference = fp_host_op(FP_HOST_SUB, format, lanes, sum, addend);
    __m128i addend_part = fp_host_op(FP_HOST_SUB, format, lanes, sum, difference);
    __m128i sum_part = fp_host_op(FP_HOST_ADD, format, lanes, difference, addend_part);
    __m128i error =
        fp_host_op(FP_HOST_ADD, format, lanes, fp_host_op(FP_HOST_SUB, format, lanes, sum, sum_part),
                   fp_host_op(FP_HOST_SUB, format, lanes, addend_part, addend));
    return fp_host_differ(format, product, difference) |
           fp_host_differ(format, fp_host_residue(format, lanes, x, y, product), error) |
           fp_host_may_underflow(format, x, y, product);
}

INLINE __m128i fp_host_doubtful(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                __m128i value)
{
    switch (op) {
    case FP_HOST_ADD: return fp_host_sum_inexact(format, lanes, x, y, value);
    case FP_HOST_SUB: return fp_host_sum_inexact(format, lanes, x, fp_host_negate_if(format, y, true), value);
    case FP_HOST_MUL: return fp_host_product_doubtful(format, lanes, x, y, value);
    case FP_HOST_DIV: return fp_host_product_doubtful(format, lanes, value, y, x);
    default: return fp_host_product_doubtful(format, lanes, value, value, x);
    }
}

/* Whether the modes and flags may make Arm's outcome differ from the host's `value`. */
INLINE bool fp_host_modes_matter(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                 __m128i value, const FpEnv *env)
{
    if (UNLIKELY(env->rounding != FP_TO_NEAREST))
        return true;
    if (env->flush) {
        __m128i flushed = fp_host_either_subnormal(format, x, y);
        if (op == FP_HOST_ADD || op == FP_HOST_SUB) /* a tiny sum is exact, so only FZ minds it */
            flushed |= fp_host_subnormal(format, value);
        if (UNLIKELY(fp_host_any(format, lanes, flushed)))
            return true;
    }
    return UNLIKELY(!(env->flags & FP_INEXACT)) &&
           fp_host_any(format, lanes, fp_host_doubtful(op, format, lanes, x, y, value));
}

/* A square root passes its operand twice. */
INLINE bool fp_host_native_arithmetic(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                      __m128i *result, const FpEnv *env)
{
    x = fp_host_operand(format, lanes, x);
    y = fp_host_operand(format, lanes, y);
    __m128i value = fp_host_op(op, format, lanes, x, y);
    if (UNLIKELY(!fp_host_modes_are_usual(format, env)) &&
        fp_host_modes_matter(op, format, lanes, x, y, value, env))
        return false;
    bool scales = op == FP_HOST_MUL || op == FP_HOST_DIV;
    __m128i underflow =
        scales ? fp_host_may_underflow(format, x, op == FP_HOST_MUL ? y : x, value) : _mm_setzero_si128();
    /* Some lane of a vector is zero too often for a branch on that alone to be predicted. */
    bool suspect = !scales      ? fp_host_any_not_finite(format, lanes, value)
                   : lanes == 1 ? fp_host_any_extreme(format, lanes, value)
                                : fp_host_any(format, lanes, fp_host_not_finite(format, value) | underflow);
    if (UNLIKELY(suspect)) {
        __m128i infinite = fp_host_not_finite(format, x) | fp_host_not_finite(format, y);
        if (fp_host_any(format, lanes, fp_host_went_wrong(format, value, infinite) | underflow))
            return false;
    }
    return fp_host_deliver(format, lanes, value, result);
}

INLINE bool fp_host_native_fused(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                 __m128i *result, const FpEnv *env)
{
    addend = fp_host_operand(format, lanes, addend);
    x = fp_host_operand(format, lanes, x);
    y = fp_host_operand(format, lanes, y);
    __m128i sum = fp_host_fma(format, lanes, x, y, addend);
    if (UNLIKELY(!fp_host_modes_are_usual(format, env))) {
        if (UNLIKELY(env->rounding != FP_TO_NEAREST))
            return false;
        if (env->flush &&
            UNLIKELY(fp_host_any(format, lanes,
                                 fp_host_subnormal(format, addend) | fp_host_either_subnormal(format, x, y))))
            return false;
        if (UNLIKELY(!(env->flags & FP_INEXACT)) &&
            fp_host_any(format, lanes, fp_host_fused_doubtful(format, lanes, addend, x, y, sum)))
            return false;
    }
    if (UNLIKELY(fp_host_any_extreme(format, lanes, sum))) {
        /* A small sum is sound if a factor is zero, or if it is the zero left by a large addend cancelling.
         */
        __m128i uncancelled = fp_host_nonzero(format, sum) | fp_host_small(format, addend);
        __m128i underflow = fp_host_may_underflow(format, x, y, sum) & uncancelled;
        __m128i infinite = fp_host_not_finite(format, addend) | fp_host_not_finite(format, x) |
                           fp_host_not_finite(format, y);
        if (fp_host_any(format, lanes, fp_host_went_wrong(format, sum, infinite) | underflow))
            return false;
    }
    return fp_host_deliver(format, lanes, sum, result);
}
