/* The operands of AArch32's structure loads and stores. */
#pragma once

#include "decoder/operands/aarch32.h"

enum { ALL_LANES = 8, WHOLE_REGISTERS };

/* {d0[1], d2[1]}, where `lane` is a number or one of the above. */
void print_structure_list(Text *out, unsigned reg, unsigned listed, unsigned step, unsigned lane);
INLINE unsigned slot_structure_list(unsigned reg)
{
    return slot_dq(reg);
}

/* [r0:64] or [r0]!, where `alignment` is in bytes and `r` is the field that says how the base advances. */
void print_structure_address(Text *out, unsigned reg, unsigned alignment, unsigned r);
INLINE unsigned slot_structure_address(unsigned reg)
{
    return reg;
}
