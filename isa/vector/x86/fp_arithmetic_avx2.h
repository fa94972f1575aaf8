/* The host SIMD paths of fp_arithmetic.h. The kernels refuse every NaN, operand or result, which is all that
 * tells FMAXNM from FMAX, FMULX from FMUL, and a Newton-Raphson step from a multiply-subtract. */
#pragma once

#include "isa/vector/fp_arithmetic.h"
#include "isa/vector/x86/fp_lanes_avx2.h"

HOST_SIMD bool fp_binary_avx2(Cpu *cpu, const Op *op, Form f, FpBinary kind, FpPairing pairing)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, f);
    FpHostOp host_op = kind == FP_SUM                                     ? FP_HOST_ADD
                       : kind == FP_QUOTIENT                              ? FP_HOST_DIV
                       : kind == FP_PRODUCT || kind == FP_NEGATED_PRODUCT ? FP_HOST_MUL
                                                                          : FP_HOST_SUB;
    /* Rounding to nearest is symmetric, so negating a factor negates the product. */
    __m128i x = fp_host_negate_if(f.size, in.x, kind == FP_NEGATED_PRODUCT), result;
    if (!fp_host_arithmetic(host_op, f.size, f.lanes, x, in.y, &result, host_fp_env(cpu, f)))
        return false;
    write_host_vec(cpu, op->d, kind == FP_ABSOLUTE_DIFFERENCE ? fp_host_abs(f.size, result) : result, f);
    return true;
}

INLINE bool host_min_max(Cpu *cpu, FpHostOperands in, bool minimum, __m128i *result, Form f)
{
    return fp_host_extremum(f.size, f.lanes, in.x, in.y, minimum ? FP_MIN : FP_MAX, result,
                            host_fp_env(cpu, f));
}

HOST_SIMD bool fp_min_max_avx2(Cpu *cpu, const Op *op, Form f, bool minimum, FpPairing pairing)
{
    __m128i result;
    bool computed = host_min_max(cpu, read_host_operands(cpu, op, pairing, f), minimum, &result, f);
    return deliver_host_result(cpu, op, computed, &result, f);
}

HOST_SIMD bool fp_newton_step_avx2(Cpu *cpu, const Op *op, Form f, bool root)
{
    FpHostOperands in = read_host_operands(cpu, op, FP_LANEWISE, f);
    uint64_t two = fp_power_of_two(f.size, 1), three = two | fp_quiet_bit(f.size);
    unsigned mac_flags = FP_MAC_NEGATE_PRODUCT | (f.aarch32 ? FP_MAC_CHAINED : 0);
    __m128i constant = fp_host_splat(f.size, root ? three : two), step;
    FpEnv *env = host_fp_env(cpu, f);
    uint8_t earlier_flags = env->flags;
    if (!fp_host_mul_add(f.size, f.lanes, constant, in.x, in.y, mac_flags, &step, env))
        return false;
    /* Halving is exact unless the result is subnormal, which it can be only in half precision. */
    if (root && f.size == FP_HALF) {
        __m128i tiny = _mm_cmplt_epi16(fp_host_abs(FP_HALF, step),
                                       fp_host_splat(FP_HALF, 2 * fp_smallest_normal(FP_HALF)));
        if (UNLIKELY(fp_host_any(FP_HALF, f.lanes, tiny))) {
            env->flags = earlier_flags;
            return false;
        }
        step = fp_host_narrow(f.lanes, fp_host_widen(f.lanes, step) * 0.5f);
    } else if (root) {
        step = f.size == FP_SINGLE ? (__m128i)((__m128)step * 0.5f) : (__m128i)((__m128d)step * 0.5);
    }
    write_host_vec(cpu, op->d, step, f);
    return true;
}

/* The lower half of the lanes of f, and the upper. */
INLINE FpHostOperands split_halves(__m128i x, Form f)
{
    return (FpHostOperands){x, vec_bytes(f) == 16 ? _mm_unpackhi_epi64(x, x)
                                                  : _mm_srli_epi64(x, 4 * vec_bytes(f))};
}

/* Without NaNs, the order of the reduction makes no difference. */
HOST_SIMD bool fp_min_max_across_avx2(Cpu *cpu, const Op *op, Form f, bool minimum)
{
    __m128i values = read_host_vec(cpu, op->n, f);
#pragma GCC unroll 3
    for (unsigned lanes = f.lanes; lanes > 1; lanes /= 2) {
        FpHostOperands in = split_halves(values, arranged(f, f.size, lanes));
        if (!host_min_max(cpu, in, minimum, &values, arranged(f, f.size, lanes / 2)))
            return false;
    }
    write_host_vec(cpu, op->d, values, f);
    return true;
}

HOST_SIMD bool fp_add_pair_avx2(Cpu *cpu, const Op *op, Form f)
{
    FpHostOperands in = split_halves(read_host_vec(cpu, op->n, f), f);
    __m128i sum;
    bool computed = fp_host_add(f.size, 1, in.x, in.y, &sum, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &sum, f);
}

HOST_SIMD bool fp_square_root_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i x = read_host_vec(cpu, op->n, f), root;
    bool computed = fp_host_sqrt(f.size, f.lanes, x, &root, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &root, f);
}

HOST_SIMD bool fp_unary_avx2(Cpu *cpu, const Op *op, Form f, FpUnary kind)
{
    __m128i x = read_host_vec(cpu, op->n, f), estimate;
    bool root = kind == FP_RECIPROCAL_ROOT_ESTIMATE || kind == FP_UNSIGNED_RECIPROCAL_ROOT_ESTIMATE;
    bool computed = kind >= FP_UNSIGNED_RECIPROCAL_ESTIMATE
                        ? fp_host_unsigned_estimate(f.lanes, x, root, &estimate)
                        : (root || kind == FP_RECIPROCAL_ESTIMATE) &&
                              fp_host_estimate(f.size, f.lanes, x, root, &estimate);
    return deliver_host_result(cpu, op, computed, &estimate, f);
}
