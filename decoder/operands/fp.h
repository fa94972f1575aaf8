/* The operands that only floating-point instructions have. */
#pragma once

#include "decoder/decoder.h"

/* A64: s3 if there is one lane, and otherwise v3.4s. */
void print_fp_reg(Text *out, unsigned reg, unsigned size, unsigned lanes);
INLINE unsigned slot_fp_reg(unsigned reg)
{
    return 4 * reg;
}

/* VFPExpandImm: the bits of an 8-bit constant in the format of 1 << size bytes. */
uint64_t fp_constant_bits(unsigned constant, unsigned size);
/* #1.50000000 in A64, and #1.500000e+00 in AArch32. */
void print_fp_constant(Text *out, const Insn *insn, unsigned constant);

/* AArch32: f16, f32 or f64. */
void print_fp_type(Text *out, unsigned size);
/* s16, u32 and so on. */
void print_fixed_type(Text *out, bool sign, unsigned size);
/* {s4, s5} or {d8, d9}, where `reg` is as for print_sd(). */
void print_fp_list(Text *out, unsigned reg, unsigned size, unsigned count);
