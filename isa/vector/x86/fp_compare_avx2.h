/* The host SIMD paths of fp_compare.h. */
#pragma once

#include "isa/vector/fp_compare.h"
#include "isa/vector/x86/fp_lanes_avx2.h"

HOST_SIMD bool fp_compare_to_flags_avx2(Cpu *cpu, const Op *op, Form f, FpPairing pairing)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, f);
    FpHostOrder is;
    if (!fp_host_compare(f.size, in.x, in.y, op->signal_nans, &is, host_fp_env(cpu, f)))
        return false;
    if (f.aarch32)
        write_fp_flags(cpu,
                       FP_GREATER + is.less * (FP_LESS - FP_GREATER) + is.equal * (FP_EQUAL - FP_GREATER) +
                           is.unordered * (FP_UNORDERED - FP_GREATER),
                       f);
    else
        write_flags(cpu, (Flags){is.less * NZ_NEGATIVE | is.equal * NZ_ZERO, !is.less, is.unordered}, f);
    return true;
}

HOST_SIMD bool fp_conditional_compare_avx2(Cpu *cpu, const Op *op, Form f)
{
    if (condition_holds(cpu, op->condition))
        return fp_compare_to_flags_avx2(cpu, op, f, FP_LANEWISE);
    write_fp_flags(cpu, op->imm, f);
    return true;
}

HOST_SIMD bool fp_compare_to_lanes_avx2(Cpu *cpu, const Op *op, Form f, FpPairing pairing, bool absolute)
{
    FpHostOperands in = read_host_operands(cpu, op, pairing, f);
    if (absolute)
        in = (FpHostOperands){fp_host_abs(f.size, in.x), fp_host_abs(f.size, in.y)};
    FpHostRelation relation = op->relation == FP_IS_EQUAL     ? FP_HOST_EQUAL
                              : op->relation == FP_IS_GREATER ? FP_HOST_GREATER
                                                              : FP_HOST_GREATER_OR_EQUAL;
    __m128i result;
    bool computed =
        fp_host_compare_lanes(f.size, f.lanes, in.x, in.y, relation, &result, host_fp_env(cpu, f));
    return deliver_host_result(cpu, op, computed, &result, f);
}
