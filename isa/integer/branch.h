/* Branches, and the ops that hold a block together. The instruction count is settled at each taken branch. */
#pragma once

#include "isa/registers.h"

INLINE unsigned jump_cache_index(uint64_t address, bool aarch32)
{
    return (address >> (aarch32 ? 1 : 2)) % JUMP_CACHE_ENTRIES;
}

/* In AArch32, bit 0 of the target chooses the instruction set. */
INLINE const Op *slow_path_jump(Cpu *cpu, uint64_t target)
{
    if (cpu->regs.isa != ISA_A64) {
        cpu->regs.isa = target & 1 ? ISA_T32 : ISA_A32;
        cpu->regs.it_state = 0;
        target &= ~UINT64_C(1);
    }
    cpu->next_pc = target;
    cpu->effects.branched = true;
    return NULL;
}

/* Takes a direct branch. Until the run loop has linked it, it leads to chain_end. */
INLINE const Op *jump(Cpu *cpu, const Op *op, Form f)
{
    if (f.slow_path)
        return slow_path_jump(cpu, cpu->direct_target);
    cpu->chain.last_branch = op;
    cpu->chain.budget -= op->retired;
    if (UNLIKELY(cpu->chain.budget < 0)) {
        cpu->chain.exit = CHAIN_EXIT_DIRECT;
        return &chain_end;
    }
    return op->link;
}

INLINE const Op *jump_to(Cpu *cpu, const Op *op, uint64_t target, Form f)
{
    if (f.slow_path)
        return slow_path_jump(cpu, target);
    const JumpTarget *known = &cpu->chain.jumps[jump_cache_index(target, f.aarch32)];
    cpu->chain.last_branch = op;
    cpu->chain.budget -= op->retired;
    if (UNLIKELY(cpu->chain.budget < 0) || UNLIKELY(known->address != target)) {
        cpu->chain.exit = CHAIN_EXIT_INDIRECT;
        cpu->chain.target = target;
        return &chain_end;
    }
    return known->op;
}

INLINE const Op *jump_if(Cpu *cpu, const Op *op, bool taken, Form f)
{
    if (taken)
        return jump(cpu, op, f);
    if (f.slow_path)
        cpu->effects.skipped = true;
    return op + 1;
}

/* With `link`, d receives imm, the return address. */
BRANCH const Op *branch(Cpu *cpu, const Op *op, Form f, bool link)
{
    if (link)
        write_x(cpu, op->d, op->imm, f);
    return jump(cpu, op, f);
}

BRANCH const Op *branch_register(Cpu *cpu, const Op *op, Form f, bool link)
{
    uint64_t target = read_x(cpu, op->n, f);
    if (link)
        write_x(cpu, op->d, op->imm, f);
    return jump_to(cpu, op, target, f);
}

BRANCH const Op *branch_if(Cpu *cpu, const Op *op, Form f, Condition condition)
{
    return jump_if(cpu, op, condition_holds(cpu, condition), f);
}

/* CBZ, CBNZ, TBZ and TBNZ: imm masks the bits of n to test. */
BRANCH const Op *branch_on_bits(Cpu *cpu, const Op *op, Form f, bool nonzero)
{
    return jump_if(cpu, op, ((read_x(cpu, op->n, f) & op->imm) != 0) == nonzero, f);
}

/* Blocks leave this out altogether. */
OPERATION void nothing(Cpu *cpu, const Op *op, Form f)
{
    (void)cpu;
    (void)op;
    (void)f;
}

/* The rest are not instructions: the block builder adds them. */

/* Guards the ops of a conditional AArch32 instruction. */
BRANCH const Op *skip_unless(Cpu *cpu, const Op *op, Form f, Condition condition)
{
    (void)f;
    return condition_holds(cpu, condition) ? op + 1 : op + 1 + op->guarded_ops;
}

OPERATION void check_sp_alignment(Cpu *cpu, const Op *op, Form f)
{
    if (read_x(cpu, REG_SP, f) % 16 != 0)
        cpu_exit_to_slow_path(cpu, op);
}

/* Ends a block that does not end in a branch. It stands in the place of the instruction that comes next. */
BRANCH const Op *continue_in_next_block(Cpu *cpu, const Op *op, Form f)
{
    (void)f;
    int64_t budget = cpu->chain.budget - (op->retired - 1);
    if (UNLIKELY(budget < 0 || op->link == &chain_end)) {
        cpu->chain.exit = CHAIN_EXIT_BEFORE;
        cpu->chain.op = op;
        return &chain_end;
    }
    cpu->chain.budget = budget;
    return op->link;
}
