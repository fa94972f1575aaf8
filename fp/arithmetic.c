/* Add, subtract, multiply, divide and square root. */
#include "fp/arithmetic.h"

INLINE uint64_t add(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0), b = fp_unpack(c, call->operands[1], 1);
    return fp_add_operands(c, a, b, call->operation == FP_OP_SUB);
}

uint64_t fp_add(FpFormat format, uint64_t x, uint64_t y, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_ADD, format, 2, x, y, env);
    return FP_RUN(add, call, env);
}

uint64_t fp_sub(FpFormat format, uint64_t x, uint64_t y, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_SUB, format, 2, x, y, env);
    return FP_RUN(add, call, env);
}

INLINE uint64_t multiply(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0), b = fp_unpack(c, call->operands[1], 1);
    if (call->operation == FP_OP_MULX && fp_is_zero_times_infinity(a, b))
        return fp_zero(c.format, a.value.sign != b.value.sign) | fp_power_of_two(c.format, 1);
    return fp_mul_operands(c, a, b);
}

uint64_t fp_mul(FpFormat format, uint64_t x, uint64_t y, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_MUL, format, 2, x, y, env);
    return FP_RUN(multiply, call, env);
}

uint64_t fp_mulx(FpFormat format, uint64_t x, uint64_t y, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_MULX, format, 2, x, y, env);
    return FP_RUN(multiply, call, env);
}

/* Rounding needs only two bits beyond the last place, but a hook is told the size of the error. So for
 * one, the division and the root go on from their remainders, in place of the lowest bit, which is sticky. */
enum { MORE_BITS = 60 };

INLINE FpReal quotient_for_hook(FpContext c, FpReal a, FpReal b)
{
    FpReal q = fp_quotient(c, a, b);
    if (!c.instrumented || !c.env->hook || !q.truncated)
        return q;
    uint128 rest =
        (a.significand << (a.exponent - b.exponent - q.exponent - 1)) - (q.significand >> 1) * b.significand;
    q.significand = q.significand >> 1 << MORE_BITS | (rest << MORE_BITS) / b.significand | 1;
    q.exponent -= MORE_BITS - 1;
    return q;
}

INLINE FpReal root_for_hook(FpContext c, FpReal a)
{
    FpReal r = fp_root(c, a);
    if (!c.instrumented || !c.env->hook || !r.truncated)
        return r;
    uint128 root = r.significand >> 1,
            rest = (a.significand << (a.exponent - 2 * r.exponent - 2)) - root * root;
    for (int i = 0; i < MORE_BITS; i++) {
        bool fits = rest > root;
        rest = 4 * rest - (fits ? 4 * root + 1 : 0);
        root = 2 * root + fits;
    }
    return (FpReal){root | 1, r.exponent - (MORE_BITS - 1), false, true};
}

INLINE uint64_t divide(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0), b = fp_unpack(c, call->operands[1], 1);
    unsigned kinds = a.kind | b.kind;
    bool sign = a.value.sign != b.value.sign;
    if (LIKELY(kinds <= FP_KIND_SUBNORMAL))
        return fp_round(c, quotient_for_hook(c, a.value, b.value), c.env->rounding);
    if (kinds & FP_ANY_NAN)
        return fp_choose_nan(c, a, b);
    if (a.kind == b.kind)
        return fp_invalid_result(c, a.kind == FP_KIND_ZERO ? FP_INVALID_ZERO_OVER_ZERO
                                                           : FP_INVALID_INFINITY_OVER_INFINITY);
    if (a.kind == FP_KIND_ZERO || b.kind == FP_KIND_INFINITY)
        return fp_zero(c.format, sign);
    if (a.kind != FP_KIND_INFINITY)
        c.env->flags |= FP_DIVIDE_BY_ZERO;
    return fp_infinity(c.format, sign);
}

uint64_t fp_div(FpFormat format, uint64_t x, uint64_t y, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_DIV, format, 2, x, y, env);
    return FP_RUN(divide, call, env);
}

INLINE uint64_t square_root(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0);
    if (a.kind & FP_ANY_NAN)
        return fp_propagate_nan(c, a);
    if (a.kind == FP_KIND_ZERO)
        return fp_zero(c.format, a.value.sign);
    if (a.value.sign)
        return fp_invalid_result(c, FP_INVALID_NEGATIVE_ROOT);
    if (a.kind == FP_KIND_INFINITY)
        return a.bits;
    return fp_round(c, root_for_hook(c, a.value), c.env->rounding);
}

uint64_t fp_sqrt(FpFormat format, uint64_t x, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_SQRT, format, 1, x, 0, env);
    return FP_RUN(square_root, call, env);
}
