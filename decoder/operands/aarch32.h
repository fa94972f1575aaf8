/* The register operands and the condition of A32 and T32. */
#pragma once

#include "decoder/decoder.h"

/* The condition suffix, if any. */
void print_c(Text *out, const Insn *insn);

/* r0 to r12, sp, lr or pc. */
void print_r(Text *out, unsigned reg);
INLINE unsigned slot_r(Insn *insn, unsigned reg, bool written)
{
    insn->writes_pc |= reg == REG_PC32 && written;
    insn->reads_pc |= reg == REG_PC32 && !written;
    return reg;
}

/* {r4, r5, pc} */
void print_r_list(Text *out, unsigned mask);

/* A SIMD register from its five-bit field, D:Vd: dN, or if `q`, the Q register that starts at dN. */
void print_dq(Text *out, unsigned reg, bool q);
INLINE unsigned slot_dq(unsigned reg)
{
    return 2 * reg;
}

/* An S register, by its number. */
void print_s(Text *out, unsigned reg);

/* A floating-point register from the same field: dN if `size` is 3, and otherwise the S register Vd:D. */
void print_sd(Text *out, unsigned reg, unsigned size);
INLINE unsigned slot_sd(unsigned reg, unsigned size)
{
    return size == 3 ? 2 * reg : (reg & 15) << 1 | reg >> 4;
}
