/* The eight-bit estimates of 1/x and 1/sqrt(x). */
#include "fp/round.h"
#include "fp/unpack.h"

/* RecipEstimate: from 256..511, standing for [0.5, 1), to 256..511, standing for [1, 2). */
static unsigned reciprocal_of(unsigned scaled)
{
    return ((1u << 19) / (2 * scaled + 1) + 1) / 2;
}

/* RecipSqrtEstimate: from 128..511, standing for [0.25, 1), to 256..511, standing for [1, 2). */
static unsigned reciprocal_root_of(unsigned scaled)
{
    unsigned midpoint = scaled < 256 ? 2 * scaled + 1 : 2 * (scaled | 1);
    unsigned root = 512; /* becomes the largest for which midpoint * root^2 < 2^28 */
    for (unsigned step = 256; step; step /= 2)
        root += midpoint * (root + step) * (root + step) < 1u << 28 ? step : 0;
    return (root + 1) / 2;
}

uint32_t fp_unsigned_reciprocal_estimate(uint32_t x)
{
    return x >> 31 ? reciprocal_of(x >> 23) << 23 : UINT32_MAX;
}

uint32_t fp_unsigned_reciprocal_sqrt_estimate(uint32_t x)
{
    return x >> 30 ? reciprocal_root_of(x >> 23) << 23 : UINT32_MAX;
}

/* A number as (scaled / 512) * 2^exponent, cut to nine bits. */
typedef struct Leading {
    unsigned scaled;
    int exponent;
} Leading;

INLINE Leading leading_bits(FpContext c, FpReal a)
{
    a = fp_normalise(c, a, 63);
    return (Leading){(uint64_t)a.significand >> 55, a.exponent + 64};
}

/* (estimate / 256) * 2^exponent. Half precision holds even the subnormal estimates exactly. */
INLINE uint64_t pack_estimate(FpContext c, bool sign, unsigned estimate, int exponent)
{
    FpContext without_hook = {.env = c.env, .format = c.format};
    return fp_round(without_hook, (FpReal){.significand = estimate, .exponent = exponent - 8, .sign = sign},
                    c.env->rounding);
}

INLINE uint64_t divide_by_zero(FpContext c, bool sign)
{
    c.env->flags |= FP_DIVIDE_BY_ZERO;
    return fp_infinity(c.format, sign);
}

/* The architecture's thresholds for overflow and flushing are those at which the estimate itself does so. */
INLINE uint64_t reciprocal_estimate(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0);
    if (a.kind & FP_ANY_NAN)
        return fp_propagate_nan(c, a);
    if (a.kind == FP_KIND_INFINITY)
        return fp_zero(c.format, a.value.sign);
    if (a.kind == FP_KIND_ZERO)
        return divide_by_zero(c, a.value.sign);
    Leading x = leading_bits(c, a.value);
    return pack_estimate(c, a.value.sign, reciprocal_of(x.scaled), -x.exponent);
}

uint64_t fp_reciprocal_estimate(FpFormat format, uint64_t x, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_RECIPROCAL_ESTIMATE, format, 1, x, 0, env);
    return FP_RUN(reciprocal_estimate, call, env);
}

INLINE uint64_t reciprocal_sqrt_estimate(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0);
    if (a.kind & FP_ANY_NAN)
        return fp_propagate_nan(c, a);
    if (a.kind == FP_KIND_ZERO)
        return divide_by_zero(c, a.value.sign);
    if (a.value.sign)
        return fp_invalid_result(c, FP_INVALID_NEGATIVE_ROOT);
    if (a.kind == FP_KIND_INFINITY)
        return fp_zero(c.format, false);
    Leading x = leading_bits(c, a.value);
    int odd = x.exponent & 1;
    return pack_estimate(c, false, reciprocal_root_of(x.scaled >> odd), -(x.exponent + odd) / 2);
}

uint64_t fp_reciprocal_sqrt_estimate(FpFormat format, uint64_t x, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_RECIPROCAL_SQRT_ESTIMATE, format, 1, x, 0, env);
    return FP_RUN(reciprocal_sqrt_estimate, call, env);
}

INLINE uint64_t reciprocal_exponent(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0);
    if (a.kind & FP_ANY_NAN)
        return fp_propagate_nan(c, a);
    uint64_t field = fp_infinity(c.format, false);
    uint64_t inverted = a.bits & field ? ~a.bits & field : fp_power_of_two(c.format, fp_bias(c.format));
    return fp_zero(c.format, a.value.sign) | inverted;
}

uint64_t fp_reciprocal_exponent(FpFormat format, uint64_t x, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_RECIPROCAL_EXPONENT, format, 1, x, 0, env);
    return FP_RUN(reciprocal_exponent, call, env);
}
