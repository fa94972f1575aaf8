/* LDM, STM, PUSH and POP. imm holds the numbers of the `count` registers, four bits each. The lowest address
 * is n plus `start_offset`, and e receives n plus `writeback_offset`. */
#pragma once

#include "isa/memory.h"

enum { MAX_LISTED_REGISTERS = 16 };

INLINE unsigned listed_register(uint64_t numbers, unsigned position)
{
    return numbers >> 4 * position & 15;
}

INLINE uint32_t read_listed(Cpu *cpu, uint64_t numbers, unsigned position, Form f)
{
    if (IN_STENCIL && __builtin_constant_p(position))
        return read_listed_hole(cpu, position);
    return read_x(cpu, listed_register(numbers, position), f);
}

INLINE void write_listed(Cpu *cpu, uint64_t numbers, unsigned position, uint32_t value, Form f)
{
    if (IN_STENCIL && __builtin_constant_p(position))
        write_listed_hole(cpu, position, value);
    else
        write_x(cpu, listed_register(numbers, position), value, f);
}

/* If the base is both written back and loaded, the loaded value wins. */
OPERATION void load_multiple(Cpu *cpu, const Op *op, Form f, unsigned count)
{
    uint32_t base = read_reg(cpu, op->n, f), address = base + op->start_offset;
    uint32_t buffer[MAX_LISTED_REGISTERS];
    uint64_t numbers = op->imm;
    require_alignment(cpu, op, address, 4, ACCESS_READ, f);
    const uint32_t *words =
        f.slow_path ? buffer : host_memory(cpu, op, address, 4 * count, 2, ACCESS_READ, f);
    if (f.slow_path)
        load_bytes(cpu, op, address, buffer, 4 * count, 2, f);
    write_reg(cpu, op->e, base + op->writeback_offset, f);
#pragma GCC unroll 16
    for (unsigned i = 0; i < count; i++)
        write_listed(cpu, numbers, i, words[i], f);
}

/* If the base is both written back and stored, its old value is stored. */
OPERATION void store_multiple(Cpu *cpu, const Op *op, Form f, unsigned count)
{
    uint32_t base = read_reg(cpu, op->n, f), address = base + op->start_offset;
    uint32_t buffer[MAX_LISTED_REGISTERS];
    uint64_t numbers = op->imm;
    require_alignment(cpu, op, address, 4, ACCESS_WRITE, f);
    /* Volatile, or compilers spend more on gathering the words into vectors than the stores cost. */
    volatile uint32_t *words =
        f.slow_path ? buffer : host_memory(cpu, op, address, 4 * count, 2, ACCESS_WRITE, f);
#pragma GCC unroll 16
    for (unsigned i = 0; i < count; i++)
        words[i] = read_listed(cpu, numbers, i, f);
    if (f.slow_path)
        store_bytes(cpu, op, address, buffer, 4 * count, 2, f);
    write_reg(cpu, op->e, base + op->writeback_offset, f);
}
