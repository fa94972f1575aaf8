/* The host SIMD paths of fp_arithmetic.h. */
#pragma once

#include "isa/vector/fp_arithmetic.h"
#include "isa/vector/x86/fp_lanes_avx2.h"

HOST_SIMD bool fp_binary_avx2(Cpu *cpu, const Op *op, Form f, FpBinary kind, FpPairing pairing)
{
    FpHostOp host_op = kind == FP_SUM                                     ? FP_HOST_ADD
                       : kind == FP_QUOTIENT                              ? FP_HOST_DIV
                       : kind == FP_PRODUCT || kind == FP_NEGATED_PRODUCT ? FP_HOST_MUL
                                                                          : FP_HOST_SUB;
    uint32_t word;
    if (computes_in_words(f) && kind <= FP_QUOTIENT &&
        LIKELY(fp_host_word_arithmetic(host_op, read_host_word(cpu, op->n, f), read_host_word(cpu, op->m, f),
                                       &word, host_fp_env(cpu, f))))
        return deliver_host_word(cpu, op, word, f);
    FpHostOperands in = read_host_operands(cpu, op, pairing, f);
    __m128i result;
    bool mulx = kind == FP_PRODUCT && !f.aarch32 && op->mulx;
    if (!fp_host_arithmetic(host_op, f.size, f.lanes, in.x, in.y, mulx, &result, host_fp_env(cpu, f)))
        return false;
    if (kind == FP_NEGATED_PRODUCT)
        result = fp_host_keep(f.size, f.lanes, fp_host_negate_if(f.size, result, true));
    write_host_vec(cpu, op->d, kind == FP_ABSOLUTE_DIFFERENCE ? fp_host_abs(f.size, result) : result, f);
    return true;
}

HOST_SIMD bool fp_min_max_avx2(Cpu *cpu, const Op *op, Form f, bool minimum, FpPairing pairing)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, f);
    __m128i result;
    bool computed = fp_host_extremum(f.size, f.lanes, in.x, in.y, minimum, op->prefer_number, &result,
                                     host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &result, f);
}

HOST_SIMD bool fp_newton_step_avx2(Cpu *cpu, const Op *op, Form f, bool root)
{
    FpHostOperands in = read_host_operands(cpu, op, FP_LANEWISE, f);
    __m128i step;
    bool computed =
        fp_host_newton_step(f.size, f.lanes, in.x, in.y, root, !f.aarch32, &step, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &step, f);
}

HOST_SIMD bool fp_min_max_across_avx2(Cpu *cpu, const Op *op, Form f, bool minimum)
{
    __m128i values = read_host_vec(cpu, op->n, f), result;
    bool computed = fp_host_extremum_across(f.size, f.lanes, values, minimum, op->prefer_number, &result,
                                            host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &result, f);
}

HOST_SIMD bool fp_add_pair_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i both = read_host_vec(cpu, op->n, f), first = fp_host_keep(f.size, 1, both), sum;
    __m128i second =
        f.size == FP_DOUBLE ? _mm_unpackhi_epi64(both, both) : _mm_srli_epi64(both, lane_bits(f));
    bool computed =
        fp_host_arithmetic(FP_HOST_ADD, f.size, 1, first, second, false, &sum, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &sum, f);
}

HOST_SIMD bool fp_square_root_avx2(Cpu *cpu, const Op *op, Form f)
{
    __m128i x = read_host_vec(cpu, op->n, f), root;
    bool computed =
        fp_host_arithmetic(FP_HOST_SQRT, f.size, f.lanes, x, x, false, &root, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &root, f);
}

HOST_SIMD bool fp_unary_avx2(Cpu *cpu, const Op *op, Form f, FpUnary kind)
{
    __m128i x = read_host_vec(cpu, op->n, f), estimate;
    bool root = kind == FP_RECIPROCAL_ROOT_ESTIMATE || kind == FP_UNSIGNED_RECIPROCAL_ROOT_ESTIMATE;
    bool computed = kind >= FP_UNSIGNED_RECIPROCAL_ESTIMATE
                        ? fp_host_unsigned_estimate(f.lanes, x, root, &estimate)
                        : (root || kind == FP_RECIPROCAL_ESTIMATE) &&
                              fp_host_estimate(f.size, f.lanes, x, root, &estimate, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &estimate, f);
}
