/* The twins of fp_arithmetic.h. The kernels refuse every NaN, operand or result, which is all that tells
 * FMAXNM from FMAX, FMULX from FMUL, and a Newton-Raphson step from a multiply-subtract. */
#pragma once

#include "isa/vector/fp_arithmetic.h"
#include "isa/vector/fp_lanes_avx2.h"

INLINE bool host_newton_step(bool root, FpHostOperands in, __m128i *result, FpEnv *env, Form f)
{
    /* Halving is exact unless the step is subnormal, which it can be only in half precision. */
    if (root && f.size == FP_HALF)
        return false;
    uint64_t two = fp_power_of_two(f.size, 1), three = two | fp_quiet_bit(f.size);
    unsigned how = FP_MAC_NEGATE_PRODUCT | (f.aarch32 ? FP_MAC_CHAINED : 0);
    if (!fp_host_mul_add(f.size, f.lanes, fp_host_splat(f.size, root ? three : two), in.x, in.y, how, result,
                         env))
        return false;
    if (root)
        *result = f.size == FP_SINGLE ? (__m128i)((__m128)*result * 0.5f) : (__m128i)((__m128d)*result * 0.5);
    return true;
}

INLINE bool combine_on_host(FpBinary kind, FpHostOperands in, __m128i *result, FpEnv *env, Form f)
{
    switch (kind) {
    case FP_SUM: return fp_host_add(f.size, f.lanes, in.x, in.y, result, env);
    case FP_DIFFERENCE: return fp_host_sub(f.size, f.lanes, in.x, in.y, result, env);
    case FP_ABSOLUTE_DIFFERENCE:
        if (!fp_host_sub(f.size, f.lanes, in.x, in.y, result, env))
            return false;
        *result = fp_host_abs(f.size, *result);
        return true;
    case FP_PRODUCT:
    case FP_EXTENDED_PRODUCT: return fp_host_mul(f.size, f.lanes, in.x, in.y, result, env);
    case FP_NEGATED_PRODUCT: /* rounding to nearest is symmetric */
        return fp_host_mul(f.size, f.lanes, fp_host_negate_if(f.size, in.x, true), in.y, result, env);
    case FP_QUOTIENT: return fp_host_div(f.size, f.lanes, in.x, in.y, result, env);
    case FP_MAXIMUM: return fp_host_extremum(f.size, f.lanes, in.x, in.y, FP_MAX, result, env);
    case FP_MINIMUM: return fp_host_extremum(f.size, f.lanes, in.x, in.y, FP_MIN, result, env);
    default: return host_newton_step(kind == FP_RECIPROCAL_ROOT_STEP, in, result, env, f);
    }
}

TWIN bool fp_binary_twin(Cpu *cpu, const Op *op, Form f, FpBinary kind, FpPairing pairing)
{
    __m128i result;
    bool computed =
        combine_on_host(kind, read_host_operands(cpu, op, pairing, f), &result, host_fp_env(cpu, f), f);
    return deliver_host_result(cpu, op, computed, &result, f);
}

/* Combines the lower `lanes` with those above them. Only the extrema have more than two lanes to reduce, and
 * without NaNs their order makes no difference. */
INLINE bool fold_on_host(FpBinary kind, unsigned lanes, __m128i *values, FpEnv *env, Form f)
{
    if (lanes >= f.lanes)
        return true;
    f.lanes = lanes;
    __m128i upper =
        vec_bytes(f) == 8 ? _mm_unpackhi_epi64(*values, *values) : _mm_srli_epi64(*values, 8 * vec_bytes(f));
    return combine_on_host(kind, (FpHostOperands){*values, upper}, values, env, f);
}

TWIN bool fp_reduce_twin(Cpu *cpu, const Op *op, Form f, FpBinary kind)
{
    __m128i values = read_host_vec(cpu, op->n, f);
    FpEnv *env = host_fp_env(cpu, f);
    bool computed = fold_on_host(kind, 4, &values, env, f) && fold_on_host(kind, 2, &values, env, f) &&
                    fold_on_host(kind, 1, &values, env, f);
    return deliver_host_result(cpu, op, computed, &values, f);
}

TWIN bool fp_square_root_twin(Cpu *cpu, const Op *op, Form f)
{
    __m128i x = read_host_vec(cpu, op->n, f), result;
    return deliver_host_result(cpu, op, fp_host_sqrt(f.size, f.lanes, x, &result, host_fp_env(cpu, f)),
                               &result, f);
}
