/* The operands of integer Advanced SIMD. In A64, `q` and `s` are bits 30 and 28, and `s` marks a scalar. */
#pragma once

#include "decoder/operands/a64_vector.h"

/* v3.4h, v3.8h or h3 */
void print_simd(Text *out, unsigned reg, unsigned size, bool q, bool s);
INLINE unsigned slot_simd(unsigned reg)
{
    return slot_vec(reg);
}

/* A source that is widened, where `q` selects the upper half. */
INLINE void print_simd_half(Text *out, unsigned reg, unsigned size, bool q, bool s)
{
    print_simd(out, reg, size, q, s);
}
INLINE unsigned slot_simd_half(unsigned reg, bool q, bool s)
{
    return slot_vec(reg) + (q && !s ? 2 : 0);
}

/* The operand whose lanes are twice `size`. */
INLINE void print_simd_wide(Text *out, unsigned reg, unsigned size, bool s)
{
    print_simd(out, reg, size + 1, true, s);
}
INLINE unsigned slot_simd_wide(unsigned reg)
{
    return slot_vec(reg);
}

/* AArch32's s16, u8 and so on. */
void print_lane_type(Text *out, unsigned size, bool u);
/* AArch32's {d3, d4, d5} */
void print_d_table(Text *out, unsigned reg, unsigned count);
INLINE unsigned slot_d_table(unsigned reg)
{
    return 2 * reg;
}

/* 64 bits of lanes that each hold `value`. */
INLINE uint64_t repeat_lane_bits(uint64_t value, unsigned size)
{
    return value * (UINT64_MAX / ones(8u << size));
}

/* AdvSIMDExpandImm, for integers. */
uint64_t expand_simd_immediate(bool op, unsigned cmode, unsigned imm8);
/* A64's #0x0000ff00ff00ff */
void print_byte_mask(Text *out, uint64_t mask);
/* AArch32's #0xff00: one lane of an expanded immediate. */
void print_lane_immediate(Text *out, uint64_t expanded, unsigned size);
