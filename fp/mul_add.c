/* Everything that multiplies and then adds. */
#include "fp/arithmetic.h"

INLINE FpCall mul_add_call(FpOperation operation, FpFormat format, uint64_t addend, uint64_t x, uint64_t y,
                           const FpEnv *env)
{
    FpCall call = fp_call(operation, format, 3, addend, x, env);
    call.operands[2] = y;
    return call;
}

INLINE bool is_chained(FpContext c, const FpCall *call)
{
    return !!(call->mac_flags & FP_MAC_CHAINED) != fp_injects_fault(c, FP_FAULT_SWAP_FUSED_AND_CHAINED);
}

/* FPMulAdd, and FPMulAddH when the factors are narrower than the result. */
INLINE uint64_t fused(FpContext c, FpFormat factors, uint64_t addend, uint64_t x, uint64_t y)
{
    FpOperand a = fp_unpack(c, addend, 0);
    FpOperand b = fp_unpack(fp_in_format(c, factors), x, 1), d = fp_unpack(fp_in_format(c, factors), y, 2);
    /* An invalid product overrides a quiet NaN in the addend. */
    if (UNLIKELY(fp_is_zero_times_infinity(b, d) && a.kind != FP_KIND_SIGNALLING_NAN))
        return fp_invalid_result(c, FP_INVALID_ZERO_TIMES_INFINITY);
    if (UNLIKELY((a.kind | b.kind | d.kind) & FP_ANY_NAN))
        return fp_choose_nan3(c, a, b, d);
    c = fp_with_room_for_product(c);
    return fp_add_terms(c, fp_term(a, false), fp_product_term(c, b, d), 0);
}

INLINE uint64_t rounded_product(FpContext c, FpFormat factors, uint64_t x, uint64_t y)
{
    FpOperand a = fp_unpack(fp_in_format(c, factors), x, 1), b = fp_unpack(fp_in_format(c, factors), y, 2);
    return fp_mul_operands(c, a, b);
}

INLINE uint64_t add_intermediate(FpContext c, uint64_t x, unsigned position, uint64_t intermediate)
{
    FpOperand a = fp_unpack(c, x, position), b = fp_unpack(c, intermediate, FP_INTERMEDIATE);
    return fp_add_operands(c, a, b, false);
}

INLINE uint64_t mul_add(FpContext c, const FpCall *call)
{
    uint64_t addend = call->operands[0] ^ fp_zero(c.format, call->mac_flags & FP_MAC_NEGATE_ADDEND);
    uint64_t negation = fp_zero(c.format, call->mac_flags & FP_MAC_NEGATE_PRODUCT);
    uint64_t x = call->operands[1], y = call->operands[2];
    if (is_chained(c, call))
        return add_intermediate(c, addend, 0, rounded_product(c, c.format, x, y) ^ negation);
    return fused(c, c.format, addend, x ^ negation, y);
}

uint64_t fp_mul_add(FpFormat format, uint64_t addend, uint64_t x, uint64_t y, unsigned mac_flags, FpEnv *env)
{
    FpCall call = mul_add_call(FP_OP_MUL_ADD, format, addend, x, y, env);
    call.mac_flags = mac_flags;
    return FP_RUN(mul_add, call, env);
}

INLINE uint64_t mul_add_widening(FpContext c, const FpCall *call)
{
    return fused(fp_in_format(c, FP_SINGLE), FP_HALF, call->operands[0], call->operands[1],
                 call->operands[2]);
}

uint64_t fp_mul_add_widening(uint64_t addend, uint64_t x, uint64_t y, FpEnv *env)
{
    FpCall call = mul_add_call(FP_OP_MUL_ADD_WIDENING, FP_HALF, addend, x, y, env);
    call.result_format = FP_SINGLE;
    return FP_RUN(mul_add_widening, call, env);
}

/* BFMul and BFAdd are single-precision operations under fixed modes, whose flags are discarded. */
INLINE uint64_t bfloat_dot_add(FpContext c, const FpCall *call)
{
    FpEnv fixed = *c.env;
    fixed.rounding = FP_TO_ODD;
    fixed.flush = fixed.default_nan = true;
    c.env = &fixed;
    c.format = FP_SINGLE;
    c.bfloat_dot = true;
    uint64_t x = call->operands[1], y = call->operands[2];
    uint64_t low = rounded_product(c, FP_BFLOAT, x, y),
             high = rounded_product(c, FP_BFLOAT, x >> 16, y >> 16);
    return add_intermediate(c, call->operands[0], 0, add_intermediate(c, low, FP_INTERMEDIATE, high));
}

uint32_t fp_bfloat_dot_add(uint32_t addend, uint32_t x, uint32_t y, FpEnv *env)
{
    FpCall call = mul_add_call(FP_OP_BFLOAT_DOT_ADD, FP_BFLOAT, addend, x, y, env);
    call.result_format = FP_SINGLE;
    call.rounding = FP_TO_ODD;
    if (env->hook || env->injected_faults)
        return fp_run_instrumented(bfloat_dot_add, &call, env);
    return bfloat_dot_add((FpContext){.env = env}, &call);
}

/* 2 - x * y, or (3 - x * y) / 2. Zero times infinity counts as zero. */
INLINE uint64_t newton_step(FpContext c, const FpCall *call)
{
    bool for_root = call->operation == FP_OP_RECIPROCAL_SQRT_STEP, chained = is_chained(c, call);
    FpOperand a = fp_unpack(c, call->operands[0] ^ fp_zero(c.format, !chained), 0);
    FpOperand b = fp_unpack(c, call->operands[1], 1);
    if ((a.kind | b.kind) & FP_ANY_NAN)
        return fp_choose_nan(c, a, b);
    c = fp_with_room_for_product(c);
    FpTerm constant = {.value.significand = for_root ? 3 : 2}, product = {0};
    if (!fp_is_zero_times_infinity(a, b))
        product = chained ? fp_term(fp_unpack(c, fp_mul_operands(c, a, b), FP_INTERMEDIATE), true)
                          : fp_product_term(c, a, b);
    return fp_add_terms(c, constant, product, for_root ? -1 : 0);
}

static uint64_t run_newton_step(FpOperation operation, FpFormat format, uint64_t x, uint64_t y, bool is_fused,
                                FpEnv *env)
{
    FpCall call = fp_call(operation, format, 2, x, y, env);
    call.mac_flags = FP_MAC_NEGATE_PRODUCT | (is_fused ? 0 : FP_MAC_CHAINED);
    return FP_RUN(newton_step, call, env);
}

uint64_t fp_reciprocal_step(FpFormat format, uint64_t x, uint64_t y, bool is_fused, FpEnv *env)
{
    return run_newton_step(FP_OP_RECIPROCAL_STEP, format, x, y, is_fused, env);
}

uint64_t fp_reciprocal_sqrt_step(FpFormat format, uint64_t x, uint64_t y, bool is_fused, FpEnv *env)
{
    return run_newton_step(FP_OP_RECIPROCAL_SQRT_STEP, format, x, y, is_fused, env);
}
