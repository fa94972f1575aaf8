/* The multiplications that only AArch32 has. A 64-bit accumulator or result is in e:d. */
#pragma once

#include "isa/aarch32/packed.h"
#include "isa/integer/multiply.h"

INLINE uint64_t read_register_pair(Cpu *cpu, const Op *op, Form f)
{
    return read_reg(cpu, op->e, f) << 32 | read_reg(cpu, op->d, f);
}

/* If d and e are one register, it receives the high word. */
INLINE void write_register_pair(Cpu *cpu, const Op *op, uint64_t value, Form f)
{
    write_reg(cpu, op->d, value, f);
    write_reg(cpu, op->e, value >> 32, f);
}

INLINE uint64_t product_of_words(Cpu *cpu, const Op *op, Form f)
{
    uint64_t x = read_reg(cpu, op->n, f), y = read_reg(cpu, op->m, f);
    return f.sign ? (uint64_t)((int64_t)(int32_t)x * (int32_t)y) : x * y;
}

/* MUL and MLA, which can set N and Z. */
OPERATION void multiply_words(Cpu *cpu, const Op *op, Form f, bool set_flags)
{
    multiply_add(cpu, op, f, false, false);
    if (set_flags)
        write_nz(cpu, *general_register(cpu, op->d), f);
}

typedef enum LongAddend { LONG_ADDS_NOTHING, LONG_ADDS_PAIR, LONG_ADDS_BOTH_WORDS } LongAddend;

/* UMULL, SMULL, UMLAL, SMLAL and UMAAL */
OPERATION void multiply_words_long(Cpu *cpu, const Op *op, Form f, LongAddend addend, bool set_flags)
{
    uint64_t result = product_of_words(cpu, op, f);
    if (addend == LONG_ADDS_PAIR)
        result += read_register_pair(cpu, op, f);
    if (addend == LONG_ADDS_BOTH_WORDS)
        result += read_reg(cpu, op->d, f) + read_reg(cpu, op->e, f);
    if (set_flags)
        write_nz(cpu, result, (Form){.sf = true, .slow_path = f.slow_path});
    write_register_pair(cpu, op, result, f);
}

/* SMMUL, SMMLA and SMMLS. imm is added below the result, to round it. */
OPERATION void multiply_most_significant(Cpu *cpu, const Op *op, Form f, bool subtract)
{
    uint64_t addend = (read_reg(cpu, op->a, f) << 32) + op->imm, product = product_of_words(cpu, op, f);
    write_reg(cpu, op->d, (subtract ? addend - product : addend + product) >> 32, f);
}

typedef enum HalfProduct {
    PRODUCT_OF_HALVES,
    PRODUCT_OF_WORD_AND_HALF, /* without its low 16 bits */
    PRODUCT_DUAL_SUM,
    PRODUCT_DUAL_DIFFERENCE,
} HalfProduct;

/* The signed halfword multiplications. Rotating n and m chooses the halves. The
 * product is added to e:d if `wide`, and otherwise to a, where overflow sets Q. */
OPERATION void multiply_halfwords(Cpu *cpu, const Op *op, Form f, HalfProduct kind, bool wide)
{
    int32_t x = rotate_right(read_reg(cpu, op->n, f), kind == PRODUCT_OF_HALVES ? op->n_rotation : 0, f),
            y = rotate_right(read_reg(cpu, op->m, f), op->m_rotation, f);
    int64_t low = (int16_t)x * (int16_t)y, high = (x >> 16) * (y >> 16);
    int64_t product = kind == PRODUCT_OF_HALVES          ? low
                      : kind == PRODUCT_OF_WORD_AND_HALF ? (int64_t)x * (int16_t)y >> 16
                      : kind == PRODUCT_DUAL_SUM         ? low + high
                                                         : low - high;
    if (wide) {
        write_register_pair(cpu, op, read_register_pair(cpu, op, f) + product, f);
        return;
    }
    int64_t sum = product + (int32_t)read_reg(cpu, op->a, f);
    set_q_if(cpu, sum != (int32_t)sum, f);
    write_reg(cpu, op->d, sum, f);
}
