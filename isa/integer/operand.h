/* The flexible operand of data-processing instructions and of addresses. */
#pragma once

#include "isa/registers.h"

typedef enum Source {
    /* Register m shifted by `amount`, which is 1 to 32 in AArch32. Numbered as Shift is. */
    SOURCE_LSL,
    SOURCE_LSR,
    SOURCE_ASR,
    SOURCE_ROR,
    /* AArch32: register m shifted by the low byte of register a. */
    SOURCE_LSL_BY_REGISTER,
    SOURCE_LSR_BY_REGISTER,
    SOURCE_ASR_BY_REGISTER,
    SOURCE_ROR_BY_REGISTER,
    SOURCE_RRX,
    SOURCE_REGISTER,
    SOURCE_IMMEDIATE,
    SOURCE_ROTATED_IMMEDIATE, /* AArch32: its top bit is also the carry */
    /* A64: register m extended, and then shifted left by `amount`. */
    SOURCE_UXTW,
    SOURCE_SXTW,
    SOURCE_EXTENDED, /* as `option` says */
} Source;

/* Only AArch32's logical instructions use the carry; elsewhere the compiler drops it. */
typedef struct ShiftedOperand {
    uint64_t value;
    bool carry;
} ShiftedOperand;

INLINE uint64_t rotate_right(uint64_t value, unsigned amount, Form f)
{
    uint32_t word = (uint32_t)value;
    return f.sf ? value >> (amount & 63) | value << (-amount & 63)
                : word >> (amount & 31) | word << (-amount & 31);
}

/* By the op's `rotation`, which is also its `amount`. */
INLINE uint64_t rotate_operand(const Op *op, uint64_t value, Form f)
{
    if (IN_STENCIL && !__builtin_constant_p(op->rotation))
        return rotate_by_hole(value, f.sf);
    return rotate_right(value, op->rotation, f);
}

/* `amount` is below 64. The carry means something only for 32 bits, and an amount other than 0. */
INLINE ShiftedOperand shift_value(uint64_t value, Shift shift, unsigned amount, Form f)
{
    int64_t extended = signed_reg_value(value, f);
    switch (shift) {
    case SHIFT_LSL: return (ShiftedOperand){to_reg_width(value << amount, f), bit(value << amount, 32)};
    case SHIFT_LSR: return (ShiftedOperand){value >> amount, bit(value << 1, amount)};
    case SHIFT_ASR:
        return (ShiftedOperand){to_reg_width(extended >> amount, f), bit((uint64_t)extended << 1, amount)};
    default: return (ShiftedOperand){rotate_right(value, amount, f), bit(rotate_right(value, amount, f), 31)};
    }
}

/* Above the width of the registers, the value may hold anything. */
INLINE ShiftedOperand read_operand(Cpu *cpu, const Op *op, Source source, Form f)
{
    bool carry = cpu->regs.flags.c;
    if (source == SOURCE_IMMEDIATE || source == SOURCE_ROTATED_IMMEDIATE)
        return (ShiftedOperand){op->imm, source == SOURCE_IMMEDIATE ? carry : bit(op->imm, 31)};
    if (source == SOURCE_REGISTER)
        return (ShiftedOperand){read_x(cpu, op->m, f), carry};
    uint64_t value = read_reg(cpu, op->m, f);
    if (source == SOURCE_ROR)
        return (ShiftedOperand){rotate_operand(op, value, f), bit(rotate_operand(op, value, f), 31)};
    if (source < SOURCE_ROR)
        return shift_value(value, (Shift)source, op->amount, f);
    if (source <= SOURCE_ROR_BY_REGISTER) {
        unsigned amount = (uint8_t)read_reg(cpu, op->a, f);
        unsigned limited = source == SOURCE_ROR_BY_REGISTER ? amount & 31 : amount < 63 ? amount : 63;
        ShiftedOperand shifted = shift_value(value, (Shift)(source - SOURCE_LSL_BY_REGISTER), limited, f);
        return (ShiftedOperand){shifted.value, amount ? shifted.carry : carry};
    }
    if (source == SOURCE_RRX)
        return (ShiftedOperand){(uint64_t)carry << 31 | value >> 1, value & 1};
    unsigned width = source == SOURCE_EXTENDED ? 8u << (op->option & 3) : 32;
    bool sign = source == SOURCE_EXTENDED ? bit(op->option, 2) : source == SOURCE_SXTW;
    value = sign ? (uint64_t)sign_extend(value, width) : value & ones(width);
    return (ShiftedOperand){to_reg_width(value << op->amount, f), carry};
}
