/* The general-register operands of A64. A slot_ function numbers for execution what its print_ function
 * prints. */
#pragma once

#include "decoder/decoder.h"

/* w or x, where 31 is the zero register. */
void print_reg(Text *out, unsigned reg, bool sf);
INLINE unsigned slot_reg(unsigned reg, bool written)
{
    return reg != 31 ? reg : written ? REG_DISCARD : REG_ZERO;
}

/* w or x, where 31 is the stack pointer. */
void print_reg_sp(Text *out, unsigned reg, bool sf);
INLINE unsigned slot_reg_sp(unsigned reg)
{
    return reg;
}

/* The base of an address: x or sp. */
void print_base(Text *out, unsigned reg);
INLINE unsigned slot_base(Insn *insn, unsigned reg)
{
    insn->has_sp_base = reg == REG_SP;
    return reg;
}

/* ", lsl #3", or nothing for lsl #0. */
void print_shifted(Text *out, unsigned shift, unsigned amount);
/* ", sxtw #2". Next to the stack pointer, the extension that changes nothing is written as lsl. */
void print_extended(Text *out, unsigned option, unsigned amount, bool sf, bool near_sp);
/* ", #8", or nothing for 0. */
void print_offset(Text *out, int64_t offset);
/* The rest of an address, with its closing bracket: post-indexed if `mode` is 1, pre-indexed if it is 3. */
void print_indexed(Text *out, int64_t offset, unsigned mode);
/* The extension of an index register, which `s` scales by the size of the access. */
void print_scaled(Text *out, unsigned option, bool s, unsigned size);
void print_prefetch(Text *out, unsigned operation);

/* DecodeBitMasks for a logical immediate, or 0 if the fields encode none. */
uint64_t logical_immediate(bool sf, bool wide, unsigned immr, unsigned imms);
/* Whether MOVZ or MOVN can produce the value. */
bool is_move_wide(uint64_t value, bool sf);
