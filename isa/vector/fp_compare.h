/* Floating-point comparisons, into flags and into lanes, and the selection that follows them. */
#pragma once

#include "isa/vector/fp_lanes.h"

/* A64 has one set of condition flags. AArch32 keeps those of floating point in FPSCR. */
INLINE void write_fp_flags(Cpu *cpu, unsigned nzcv, Form f)
{
    if (!f.aarch32) {
        write_flags(cpu, unpack_flags(nzcv), f);
        return;
    }
    cpu->regs.fp_nzcv = nzcv;
    if (f.slow_path)
        cpu->effects.wrote_fpsr = true;
}

OPERATION void fp_compare_to_flags(Cpu *cpu, const Op *op, Form f, FpPairing pairing)
{
    FpOperands in = read_fp_operands(cpu, op, pairing, f);
    write_fp_flags(
        cpu, fp_compare(f.size, lane(&in.x, 0, f), lane(&in.y, 0, f), op->signal_nans, fp_env(cpu, 0, f)), f);
}

/* If the condition fails, the flags are imm and nothing is raised. */
OPERATION void fp_conditional_compare(Cpu *cpu, const Op *op, Form f)
{
    if (condition_holds(cpu, op->condition))
        fp_compare_to_flags(cpu, op, f, FP_LANEWISE);
    else
        write_fp_flags(cpu, op->imm, f);
}

OPERATION void fp_select(Cpu *cpu, const Op *op, Form f, Condition condition)
{
    /* A mask, because the host would mispredict a branch on the guest's data. */
    unsigned slot = op->m ^ ((op->n ^ op->m) & -(unsigned)condition_holds(cpu, condition));
    write_scalar(cpu, op->d, read_lane(cpu, slot, 0, f), f);
}

typedef enum FpRelation { FP_IS_EQUAL, FP_IS_AT_LEAST, FP_IS_GREATER } FpRelation;

/* A lane becomes all ones where op->relation holds. Only equality is a quiet comparison. */
UNSPECIALISED void fp_compare_to_lanes(Cpu *cpu, const Op *op, Form f, FpPairing pairing, bool absolute)
{
    FpOperands in = read_fp_operands(cpu, op, pairing, f);
    FpRelation relation = op->relation;
    uint64_t kept = ones(lane_bits(f) - absolute);
    Vec result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        uint64_t x = lane(&in.x, i, f) & kept, y = lane(&in.y, i, f) & kept;
        FpOrder order = fp_compare(f.size, x, y, relation != FP_IS_EQUAL, fp_env(cpu, i, f));
        bool holds = (order == FP_EQUAL && relation != FP_IS_GREATER) ||
                     (order == FP_GREATER && relation != FP_IS_EQUAL);
        set_lane(&result, i, -(uint64_t)holds, f);
    }
    write_vec(cpu, op->d, result, f);
}
