/* A T32 instruction that begins in one page and ends in the next. */
#pragma once

#include "isa/memory.h"

/* The block builder puts this first. A block is not told of changes to another page, so it looks each time.
 * imm has the address of the second halfword, and above it the value that was decoded. */
OPERATION void check_second_halfword(Cpu *cpu, const Op *op, Form f)
{
    (void)f;
    uint16_t halfword;
    if (!tlb_fetch(cpu, (uint32_t)op->imm, &halfword, sizeof halfword, cpu->sys.el) ||
        halfword != op->imm >> 32)
        cpu_exit_to_slow_path(cpu, op);
}
