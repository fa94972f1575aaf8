/* Floating-point arithmetic on one or two operands, scalar and vector. */
#pragma once

#include "fp/plain.h"
#include "isa/vector/fp_lanes.h"

typedef enum FpBinary {
    FP_SUM,
    FP_DIFFERENCE,
    FP_PRODUCT, /* with op->mulx, FMULX */
    FP_QUOTIENT,
    FP_NEGATED_PRODUCT,
    FP_ABSOLUTE_DIFFERENCE,
    FP_MAXIMUM, /* with op->prefer_number, FMAXNM and FMINNM */
    FP_MINIMUM,
    FP_RECIPROCAL_STEP,
    FP_RECIPROCAL_ROOT_STEP,
} FpBinary;

INLINE uint64_t combine_fp(const Op *op, FpBinary kind, uint64_t x, uint64_t y, FpEnv *env, Form f)
{
    FpPlainOp plain = kind == FP_SUM          ? FP_PLAIN_ADD
                      : kind == FP_DIFFERENCE ? FP_PLAIN_SUB
                      : kind == FP_QUOTIENT   ? FP_PLAIN_DIV
                                              : FP_PLAIN_MUL;
    uint64_t result;
    if (!f.slow_path && !f.neon && kind <= FP_QUOTIENT &&
        fp_plain_arithmetic(plain, f.size, x, y, &result, env))
        return result;
    switch (kind) {
    case FP_SUM: return fp_add(f.size, x, y, env);
    case FP_DIFFERENCE: return fp_sub(f.size, x, y, env);
    case FP_ABSOLUTE_DIFFERENCE: return fp_abs(f.size, fp_sub(f.size, x, y, env));
    case FP_PRODUCT: return (op->mulx ? fp_mulx : fp_mul)(f.size, x, y, env);
    case FP_NEGATED_PRODUCT: return fp_negate(f.size, fp_mul(f.size, x, y, env));
    case FP_QUOTIENT: return fp_div(f.size, x, y, env);
    case FP_MAXIMUM: return fp_extremum(f.size, x, y, op->prefer_number ? FP_MAX_NUMBER : FP_MAX, env);
    case FP_MINIMUM: return fp_extremum(f.size, x, y, op->prefer_number ? FP_MIN_NUMBER : FP_MIN, env);
    case FP_RECIPROCAL_STEP: return fp_reciprocal_step(f.size, x, y, !f.aarch32, env);
    default: return fp_reciprocal_sqrt_step(f.size, x, y, !f.aarch32, env);
    }
}

OPERATION void fp_binary(Cpu *cpu, const Op *op, Form f, FpBinary kind, FpPairing pairing)
{
    FpOperands in = read_fp_operands(cpu, op, pairing, f);
    Vec result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        uint64_t x = lane(&in.x, i, f), y = lane(&in.y, i, f);
        set_lane(&result, i, combine_fp(op, kind, x, y, fp_env(cpu, i, f), f), f);
    }
    write_vec(cpu, op->d, result, f);
}

/* These are operations of their own so that each host SIMD path holds one kernel, which keeps the build
 * short. */
OPERATION void fp_min_max(Cpu *cpu, const Op *op, Form f, bool minimum, FpPairing pairing)
{
    fp_binary(cpu, op, f, minimum ? FP_MINIMUM : FP_MAXIMUM, pairing);
}

UNSPECIALISED void fp_newton_step(Cpu *cpu, const Op *op, Form f, bool root)
{
    fp_binary(cpu, op, f, root ? FP_RECIPROCAL_ROOT_STEP : FP_RECIPROCAL_STEP, FP_LANEWISE);
}

/* Reduce: neighbours are combined, then neighbouring results. The order decides which NaN survives. */
INLINE void reduce_fp(Cpu *cpu, const Op *op, FpBinary kind, Form f)
{
    Vec values = read_vec(cpu, op->n, f);
    for (unsigned count = f.lanes / 2; count; count /= 2) {
        for (unsigned i = 0; i < count; i++) {
            uint64_t x = lane(&values, 2 * i, f), y = lane(&values, 2 * i + 1, f);
            set_lane(&values, i, combine_fp(op, kind, x, y, fp_env(cpu, 0, f), f), f);
        }
    }
    write_scalar(cpu, op->d, lane(&values, 0, f), f);
}

OPERATION void fp_min_max_across(Cpu *cpu, const Op *op, Form f, bool minimum)
{
    reduce_fp(cpu, op, minimum ? FP_MINIMUM : FP_MAXIMUM, f);
}

UNSPECIALISED void fp_add_pair(Cpu *cpu, const Op *op, Form f)
{
    reduce_fp(cpu, op, FP_SUM, f);
}

typedef enum FpUnary {
    FP_ROOT,
    FP_RECIPROCAL_ESTIMATE,
    FP_RECIPROCAL_ROOT_ESTIMATE,
    FP_RECIPROCAL_EXPONENT,
    FP_UNSIGNED_RECIPROCAL_ESTIMATE,
    FP_UNSIGNED_RECIPROCAL_ROOT_ESTIMATE,
} FpUnary;

INLINE uint64_t transform_fp(Cpu *cpu, FpUnary kind, uint64_t x, unsigned i, Form f)
{
    switch (kind) {
    case FP_ROOT: return fp_sqrt(f.size, x, fp_env(cpu, i, f));
    case FP_RECIPROCAL_ESTIMATE: return fp_reciprocal_estimate(f.size, x, fp_env(cpu, i, f));
    case FP_RECIPROCAL_ROOT_ESTIMATE: return fp_reciprocal_sqrt_estimate(f.size, x, fp_env(cpu, i, f));
    case FP_RECIPROCAL_EXPONENT: return fp_reciprocal_exponent(f.size, x, fp_env(cpu, i, f));
    case FP_UNSIGNED_RECIPROCAL_ESTIMATE: return fp_unsigned_reciprocal_estimate(x);
    default: return fp_unsigned_reciprocal_sqrt_estimate(x);
    }
}

UNSPECIALISED void fp_unary(Cpu *cpu, const Op *op, Form f, FpUnary kind)
{
    Vec x = read_vec(cpu, op->n, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, transform_fp(cpu, kind, lane(&x, i, f), i, f), f);
    write_vec(cpu, op->d, result, f);
}

OPERATION void fp_square_root(Cpu *cpu, const Op *op, Form f)
{
    fp_unary(cpu, op, f, FP_ROOT);
}
