/* Addition, subtraction, logic and selection on general registers, for both execution states. */
#pragma once

#include "isa/integer/operand.h"

typedef struct Sum {
    uint64_t value;
    Flags flags;
} Sum;

INLINE Sum make_sum(uint64_t value, bool carry, bool overflow, Form f)
{
    return (Sum){value, {signed_reg_value(value, f) < 0, to_reg_width(value, f) == 0, carry, overflow}};
}

/* AddWithCarry for the two usual carries, in the terms that the host has flags for. */
INLINE Sum add_or_subtract(uint64_t a, uint64_t b, bool subtract, Form f)
{
    int64_t wide;
    int32_t narrow;
    bool overflow;
    if (f.sf)
        overflow = subtract ? __builtin_sub_overflow((int64_t)a, (int64_t)b, &wide)
                            : __builtin_add_overflow((int64_t)a, (int64_t)b, &wide);
    else
        overflow = subtract ? __builtin_sub_overflow((int32_t)a, (int32_t)b, &narrow)
                            : __builtin_add_overflow((int32_t)a, (int32_t)b, &narrow);
    uint64_t value = f.sf ? (uint64_t)wide : (uint32_t)narrow;
    return make_sum(value, subtract ? a >= b : value < a, overflow, f);
}

/* The flags of a - b. Comparisons are one instruction in seven, and compilers take four host instructions to
 * find what one gives. The slow path keeps to C, so that the tests compare the two. */
INLINE Flags compare_values(uint64_t a, uint64_t b, Form f)
{
#ifdef __x86_64__
    bool n, z, c, v;
    if (f.slow_path)
        return add_or_subtract(a, b, true, f).flags;
    if (f.sf)
        __asm__("cmp %5, %4" : "=@ccs"(n), "=@ccz"(z), "=@ccnc"(c), "=@cco"(v) : "r"(a), "rm"(b));
    else
        __asm__("cmp %5, %4"
                : "=@ccs"(n), "=@ccz"(z), "=@ccnc"(c), "=@cco"(v)
                : "r"((uint32_t)a), "r"((uint32_t)b));
    return (Flags){n, z, c, v};
#else
    return add_or_subtract(a, b, true, f).flags;
#endif
}

/* AddWithCarry */
INLINE Sum add_with_carry(uint64_t a, uint64_t b, bool carry, Form f)
{
    uint64_t value = to_reg_width(a + b + carry, f);
    return make_sum(value, carry ? value <= a : value < a, bit((a ^ value) & (b ^ value), reg_bits(f) - 1),
                    f);
}

/* d = n + operand or n - operand; with `reverse`, operand - n; with `compare`, only the flags. */
OPERATION void add_sub(Cpu *cpu, const Op *op, Form f, Source source, bool subtract, bool set_flags,
                       bool compare, bool reverse)
{
    uint64_t a = read_reg(cpu, op->n, f), b = read_operand(cpu, op, source, f).value;
    Sum sum = reverse ? add_or_subtract(b, a, subtract, f) : add_or_subtract(a, b, subtract, f);
    if (set_flags)
        write_flags(cpu, subtract && !reverse ? compare_values(a, b, f) : sum.flags, f);
    if (!compare)
        write_reg(cpu, op->d, sum.value, f);
}

OPERATION void add_sub_carry(Cpu *cpu, const Op *op, Form f, Source source, bool subtract, bool set_flags,
                             bool reverse)
{
    uint64_t a = read_reg(cpu, op->n, f), b = read_operand(cpu, op, source, f).value;
    uint64_t second = reverse ? a : b;
    Sum sum =
        add_with_carry(reverse ? b : a, subtract ? to_reg_width(~second, f) : second, cpu->regs.flags.c, f);
    if (set_flags)
        write_flags(cpu, sum.flags, f);
    write_reg(cpu, op->d, sum.value, f);
}

typedef enum Logic { LOGIC_AND, LOGIC_OR, LOGIC_XOR, LOGIC_MOVE } Logic;

/* d = n LOGIC operand, where `invert` complements the operand. Setting the flags clears C and V in A64; in
 * AArch32 C comes from the shifter and V is kept. */
OPERATION void logical(Cpu *cpu, const Op *op, Form f, Source source, Logic logic, bool invert,
                       bool set_flags, bool compare)
{
    ShiftedOperand operand = read_operand(cpu, op, source, f);
    uint64_t a = logic == LOGIC_MOVE ? 0 : read_reg(cpu, op->n, f),
             b = invert ? ~operand.value : operand.value;
    uint64_t result = logic == LOGIC_AND ? a & b : logic == LOGIC_XOR ? a ^ b : a | b;
    if (set_flags) {
        write_nz(cpu, result, f);
        if (!f.aarch32)
            cpu->regs.flags.c = cpu->regs.flags.v = 0;
        else if (source != SOURCE_IMMEDIATE && source != SOURCE_REGISTER)
            cpu->regs.flags.c = operand.carry;
    }
    if (!compare)
        write_reg(cpu, op->d, result, f);
}

/* CCMP and CCMN. `nzcv` holds the flags to set when the condition fails. */
OPERATION void conditional_compare(Cpu *cpu, const Op *op, Form f, Source source, bool subtract,
                                   Condition condition)
{
    uint64_t a = read_reg(cpu, op->n, f), b = read_operand(cpu, op, source, f).value;
    if (!condition_holds(cpu, condition))
        write_flags(cpu, unpack_flags(op->nzcv), f);
    else
        write_flags(cpu, subtract ? compare_values(a, b, f) : add_or_subtract(a, b, false, f).flags, f);
}

/* CSEL, CSINC, CSINV and CSNEG: m is XORed with imm, and `increment` is added. */
OPERATION void conditional_select(Cpu *cpu, const Op *op, Form f, Condition condition)
{
    uint64_t chosen = read_reg(cpu, op->n, f), other = (read_reg(cpu, op->m, f) ^ op->imm) + op->increment;
    /* Programs select where a branch would be unpredictable, so the host must not branch either. */
    uint64_t mask = -(uint64_t)condition_holds(cpu, condition);
    write_reg(cpu, op->d, other ^ ((chosen ^ other) & mask), f);
}
