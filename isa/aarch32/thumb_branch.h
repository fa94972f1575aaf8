/* The computed branches of T32 that never change instruction set. */
#pragma once

#include "isa/integer/branch.h"
#include "isa/memory.h"

/* MOV and ADD to the PC: to m plus imm. */
BRANCH const Op *branch_within_thumb(Cpu *cpu, const Op *op, Form f)
{
    return jump_to(cpu, op, (uint32_t)(read_x(cpu, op->m, f) + op->imm) | 1, f);
}

/* TBB and TBH: element m of the table at n counts halfwords from imm. With `inline_table`, the table is
 * at imm too. */
BRANCH const Op *table_branch(Cpu *cpu, const Op *op, Form f, bool inline_table)
{
    uint64_t table = inline_table ? (uint64_t)op->imm : read_x(cpu, op->n, f);
    uint64_t halfwords = load(cpu, op, table + (read_x(cpu, op->m, f) << f.size), f);
    return jump_to(cpu, op, (uint32_t)(op->imm + 2 * halfwords) | 1, f);
}
