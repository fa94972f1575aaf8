/* The usual case of single- and double-precision arithmetic, which the host has itself. A function here
 * returns false, having changed nothing, for any other case.
 *
 * The host's result is Arm's, and raises at most Inexact, unless a NaN, an overflow, an underflow or flushing
 * is involved. */
#pragma once

#include "fp/host/general.h"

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

INLINE __m128d fp_host_double_fma(bool scalar, __m128d addend, __m128d x, __m128d y, unsigned mac_flags)
{
    switch (mac_flags) {
    case 0: return scalar ? _mm_fmadd_sd(x, y, addend) : _mm_fmadd_pd(x, y, addend);
    case FP_MAC_NEGATE_PRODUCT: return scalar ? _mm_fnmadd_sd(x, y, addend) : _mm_fnmadd_pd(x, y, addend);
    case FP_MAC_NEGATE_ADDEND: return scalar ? _mm_fmsub_sd(x, y, addend) : _mm_fmsub_pd(x, y, addend);
    default: return scalar ? _mm_fnmsub_sd(x, y, addend) : _mm_fnmsub_pd(x, y, addend);
    }
}

/* Unused lanes stay out of the arithmetic, because a subnormal there would cost a microcode assist. */
INLINE __m128i fp_host_operand(FpFormat format, unsigned lanes, __m128i x)
{
    return lanes == 1 ? x : fp_host_keep(format, lanes, x);
}

INLINE __m128i fp_host_op(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y)
{
    return format == FP_SINGLE ? (__m128i)fp_host_single_op(op, lanes == 1, (__m128)x, (__m128)y)
                               : (__m128i)fp_host_double_op(op, lanes == 1, (__m128d)x, (__m128d)y);
}

INLINE __m128i fp_host_fma(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                           unsigned mac_flags)
{
    return format == FP_SINGLE
               ? (__m128i)fp_host_single_fma(lanes == 1, (__m128)addend, (__m128)x, (__m128)y, mac_flags)
               : (__m128i)fp_host_double_fma(lanes == 1, (__m128d)addend, (__m128d)x, (__m128d)y, mac_flags);
}

/* Above its lane, a scalar result has the zeros of its first operand. */
INLINE bool fp_host_deliver_native(FpFormat format, unsigned lanes, __m128i value, __m128i *result)
{
    *result = fp_host_operand(format, lanes, value);
    return true;
}

/* From 2 to this power up, even the last bit of a number is worth a normal number, so no sum is tiny. */
INLINE int fp_host_small_exponent(FpFormat format)
{
    return 4 + (int)fp_fraction_bits(format) - fp_bias(format);
}

INLINE __m128i fp_host_small(FpFormat format, __m128i x)
{
    return fp_host_below(format, x, fp_power_of_two(format, fp_host_small_exponent(format)));
}

/* Whether a lane is small or not finite, by one range check on its top 32 bits. A scalar needs fewer
 * instructions in a general register. */
INLINE bool fp_host_any_extreme(FpFormat format, unsigned lanes, __m128i x)
{
    unsigned shift = fp_width(format) - 32;
    uint32_t low = 2 * (fp_power_of_two(format, fp_host_small_exponent(format)) >> shift),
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

INLINE __m128i fp_host_may_underflow(FpFormat format, __m128i x, __m128i y, __m128i result)
{
    return fp_host_small(format, result) & fp_host_nonzero(format, x) & fp_host_nonzero(format, y);
}

/* Under FZ, operands are checked before they are used. So are factors once Underflow is set, since tiny
 * values are then about, and a host may take a microcode assist of 150 cycles to multiply one. */
enum { FP_HOST_CHECK_TERMS = FP_HOST_FZ, FP_HOST_CHECK_FACTORS = FP_HOST_FZ | FP_UNDERFLOW };

/* Bit patterns add much as logarithms do, and never overstate a product. This shows in general registers that
 * two scalars and their product are not tiny. It is false of zeros. */
INLINE bool fp_host_is_normal_product(FpFormat format, __m128i x, __m128i y)
{
    unsigned shift = fp_width(format) - 32;
    uint32_t first = 2 * ((__v4su)x)[format == FP_DOUBLE], second = 2 * ((__v4su)y)[format == FP_DOUBLE],
             one = 2 * (fp_power_of_two(format, 0) >> shift),
             smallest = 2 * (fp_smallest_normal(format) >> shift);
    return first >= smallest && second >= smallest && (uint64_t)first + second >= one + smallest;
}

/* The same reasoning gives this verdict: x or y is subnormal, or their product or quotient may be tiny. */
INLINE __m128i fp_host_tiny_product(FpHostOp op, FpFormat format, __m128i x, __m128i y)
{
    uint64_t one = fp_power_of_two(format, 0), smallest = fp_smallest_normal(format);
    __m128i first = fp_host_abs(format, x), second = fp_host_abs(format, y);
    __m128i margin =
        op == FP_HOST_DIV
            ? fp_host_add_integer(format, fp_host_add_bits(format, first, ~second), one - smallest)
            : fp_host_add_integer(format, fp_host_add_bits(format, first, second), -one - smallest);
    return (margin & fp_host_nonzero(format, x) & fp_host_nonzero(format, y)) |
           fp_host_either_subnormal(format, x, y);
}

/* Whether a product or quotient may be tiny, or a lane of `refused` is marked. A quick test comes first, and
 * is all that a handler makes. */
INLINE bool fp_host_any_tiny_product(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                     __m128i refused)
{
    __m128i small = fp_host_either_below(format, x, y, (1 - fp_bias(format)) / 2);
    bool tests_exponents = lanes == 1 && op == FP_HOST_MUL && FP_HOST_SHORTCUTS;
    bool surely_normal = tests_exponents
                             ? fp_host_is_normal_product(format, x, y) && !fp_host_any(format, 1, refused)
                             : !fp_host_any(format, lanes, small | refused);
    if (LIKELY(surely_normal))
        return false;
    return !FP_HOST_SHORTCUTS || fp_host_any(format, lanes, fp_host_tiny_product(op, format, x, y) | refused);
}

INLINE bool fp_host_native_arithmetic(FpHostOp op, FpFormat format, unsigned lanes, __m128i x, __m128i y,
                                      __m128i *result, const FpEnv *env)
{
    x = fp_host_operand(format, lanes, x);
    y = fp_host_operand(format, lanes, y);
    bool sum = fp_host_is_sum(op), scales = !sum && op != FP_HOST_SQRT;
    if (UNLIKELY(!fp_host_modes_are_usual(env, sum ? FP_HOST_CHECK_TERMS : FP_HOST_CHECK_FACTORS))) {
        if (UNLIKELY(!fp_host_modes_are_usual(env, 0) ||
                     (scales
                          ? fp_host_any_tiny_product(op, format, lanes, x, y, (__m128i){0})
                          : fp_host_any(format, lanes,
                                        fp_host_either_below(format, x, y, fp_host_small_exponent(format))))))
            return false;
        scales = op == FP_HOST_DIV; /* no other result can now be tiny */
    }
    __m128i value = fp_host_op(op, format, lanes, x, y);
    if (!scales)
        return LIKELY(!fp_host_any_not_finite(format, lanes, value)) &&
               fp_host_deliver_native(format, lanes, value, result);
    /* Some lane of a vector is zero too often for a branch on that alone to be predicted. */
    if (lanes > 1 || UNLIKELY(fp_host_any_extreme(format, lanes, value))) {
        __m128i underflow = fp_host_may_underflow(format, x, op == FP_HOST_DIV ? x : y, value);
        if (UNLIKELY(fp_host_any(format, lanes, fp_host_not_finite(format, value) | underflow)))
            return false;
    }
    return fp_host_deliver_native(format, lanes, value, result);
}

INLINE bool fp_host_native_fused(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                 unsigned mac_flags, __m128i *result, const FpEnv *env)
{
    addend = fp_host_operand(format, lanes, addend);
    x = fp_host_operand(format, lanes, x);
    y = fp_host_operand(format, lanes, y);
    if (UNLIKELY(!fp_host_modes_are_usual(env, FP_HOST_CHECK_FACTORS))) {
        if (UNLIKELY(!fp_host_modes_are_usual(env, 0) ||
                     fp_host_any_tiny_product(FP_HOST_MUL, format, lanes, x, y,
                                              fp_host_either_subnormal(format, addend, addend))))
            return false;
    }
    __m128i sum = fp_host_fma(format, lanes, addend, x, y, mac_flags);
    if (UNLIKELY(fp_host_any_extreme(format, lanes, sum))) {
        /* A small sum is sound if a factor is zero, or if it is the zero that a large addend cancelled to. */
        __m128i uncancelled = fp_host_nonzero(format, sum) | fp_host_small(format, addend);
        __m128i underflow = fp_host_may_underflow(format, x, y, sum) & uncancelled;
        if (fp_host_any(format, lanes, fp_host_not_finite(format, sum) | underflow))
            return false;
    }
    return fp_host_deliver_native(format, lanes, sum, result);
}

INLINE bool fp_host_native_mul_add(FpFormat format, unsigned lanes, __m128i addend, __m128i x, __m128i y,
                                   unsigned mac_flags, __m128i *result, const FpEnv *env)
{
    if (!(mac_flags & FP_MAC_CHAINED))
        return fp_host_native_fused(format, lanes, addend, x, y, mac_flags, result, env);
    if (mac_flags & FP_MAC_NEGATE_ADDEND)
        addend = fp_host_keep(format, lanes, fp_host_negate_if(format, addend, true));
    FpHostOp sum = mac_flags & FP_MAC_NEGATE_PRODUCT ? FP_HOST_SUB : FP_HOST_ADD;
    __m128i product;
    return fp_host_native_arithmetic(FP_HOST_MUL, format, lanes, x, y, &product, env) &&
           fp_host_native_arithmetic(sum, format, lanes, addend, product, result, env);
}
