/* Single- and double-precision arithmetic in plain C, for hosts that lack the kernels of fp/host.
 *
 * A function either returns true with the result that fp/fp.h gives, or returns false. It takes only results
 * that are well within the normal range while Inexact is already set, so it never has a flag to raise. The
 * host must be in its default modes, and `env` has no hook and no injected faults. */
#pragma once

#include "fp/format.h"

/* Only on these does the simulator set the host's modes. */
#if defined(__x86_64__) || defined(__aarch64__)
enum { FP_PLAIN_IS_SAFE = true };
#else
enum { FP_PLAIN_IS_SAFE = false };
#endif

typedef enum FpPlainOp { FP_PLAIN_ADD, FP_PLAIN_SUB, FP_PLAIN_MUL, FP_PLAIN_DIV } FpPlainOp;

typedef union FpPlain {
    float single;
    double wide;
    uint32_t single_bits;
    uint64_t wide_bits;
} FpPlain;

INLINE bool fp_plain_applies(FpFormat format, const FpEnv *env)
{
    return FP_PLAIN_IS_SAFE && format >= FP_SINGLE && env->flags & FP_INEXACT &&
           env->rounding == FP_TO_NEAREST && !env->flush;
}

INLINE double fp_plain_value(FpFormat format, uint64_t x)
{
    return format == FP_SINGLE ? (FpPlain){.single_bits = (uint32_t)x}.single
                               : (FpPlain){.wide_bits = x}.wide;
}

/* Rounds to the format. The smallest normal number is refused, as it may have been tiny before rounding. */
INLINE bool fp_plain_deliver(FpFormat format, double value, uint64_t *result)
{
    *result = format == FP_SINGLE ? (FpPlain){.single = (float)value}.single_bits
                                  : (FpPlain){.wide = value}.wide_bits;
    uint64_t magnitude = fp_abs(format, *result);
    return LIKELY(magnitude > fp_smallest_normal(format) && magnitude < fp_infinity(format, false));
}

/* A double has more than twice the bits of a single, so rounding first to one does no harm. */
INLINE bool fp_plain_arithmetic(FpPlainOp op, FpFormat format, uint64_t x, uint64_t y, uint64_t *result,
                                const FpEnv *env)
{
    if (!fp_plain_applies(format, env))
        return false;
    double a = fp_plain_value(format, x), b = fp_plain_value(format, y);
    return fp_plain_deliver(format,
                            op == FP_PLAIN_ADD   ? a + b
                            : op == FP_PLAIN_SUB ? a - b
                            : op == FP_PLAIN_MUL ? a * b
                                                 : a / b,
                            result);
}

INLINE bool fp_plain_mul_add(FpFormat format, uint64_t addend, uint64_t x, uint64_t y, unsigned mac_flags,
                             uint64_t *result, const FpEnv *env)
{
    addend = mac_flags & FP_MAC_NEGATE_ADDEND ? fp_negate(format, addend) : addend;
    x = mac_flags & FP_MAC_NEGATE_PRODUCT ? fp_negate(format, x) : x;
    if (mac_flags & FP_MAC_CHAINED)
        return fp_plain_arithmetic(FP_PLAIN_MUL, format, x, y, result, env) &&
               fp_plain_arithmetic(FP_PLAIN_ADD, format, addend, *result, result, env);
    if (!fp_plain_applies(format, env))
        return false;
    double a = fp_plain_value(format, addend), b = fp_plain_value(format, x), c = fp_plain_value(format, y);
    if (format == FP_SINGLE) {
        /* The product is exact. Rounding the sum twice goes wrong only if the first rounding gives a tie. */
        FpPlain sum = {.wide = a + b * c};
        return bits(sum.wide_bits, 28, 0) != 1u << 28 && fp_plain_deliver(format, sum.wide, result);
    }
#ifdef __FP_FAST_FMA
    return fp_plain_deliver(format, __builtin_fma(b, c, a), result);
#else
    return false;
#endif
}
