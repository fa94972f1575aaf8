/* How the accessors find registers and memory, and leave an op, in a handler. isa/stencil.h has the same
 * functions for a stencil, and isa/operation.h chooses between the two. */
#pragma once

#include "isa/cpu.h"

enum { IN_STENCIL = false };

INLINE uint64_t *general_register(Cpu *cpu, unsigned slot)
{
    return &cpu->regs.x[slot];
}

INLINE uint8_t *vector_bytes(Cpu *cpu, unsigned slot)
{
    return (uint8_t *)&cpu->regs.vector_words[slot];
}

INLINE uintptr_t tlb_offset(const Cpu *cpu, const TlbTable *table, size_t index)
{
    (void)cpu;
    return table->offsets[index];
}

/* The op as it is in its block, for keeping its address. */
INLINE const Op *stored_op(const Op *op)
{
    return op;
}

INLINE void prepare_to_branch(const Op *op)
{
    (void)op;
}

/* These give the op to run next. In a stencil, they go there at once. */
INLINE const Op *op_after(const Op *op)
{
    return op + 1;
}

INLINE const Op *end_chain(void)
{
    return &chain_end;
}

INLINE const Op *skip_guarded_ops(Cpu *cpu, const Op *op)
{
    (void)cpu;
    return op + 1 + op->guarded_ops;
}

/* Only a stencil calls these. */
uint32_t read_listed_hole(Cpu *cpu, unsigned position);
void write_listed_hole(Cpu *cpu, unsigned position, uint64_t value);
uint64_t rotate_by_hole(uint64_t value, bool sf);
const Op *leave_for_target(Cpu *cpu, const Op *op);

/* Gives `op` up, before it has changed any register, so that the run loop executes it on the slow path. */
_Noreturn void cpu_exit_to_slow_path(Cpu *cpu, const Op *op) __attribute__((cold));
