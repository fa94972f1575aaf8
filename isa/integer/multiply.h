/* Multiplication and division on general registers, for both execution states. */
#pragma once

#include "isa/registers.h"

/* d = a + n * m, or a - n * m. With `widen`, n and m are 32 bits, extended as f.sign says. */
OPERATION void multiply_add(Cpu *cpu, const Op *op, Form f, bool subtract, bool widen)
{
    uint64_t x = read_x(cpu, op->n, f), y = read_x(cpu, op->m, f), addend = read_x(cpu, op->a, f);
    uint64_t product = !widen   ? x * y
                       : f.sign ? (uint64_t)((int64_t)(int32_t)x * (int32_t)y)
                                : (uint64_t)(uint32_t)x * (uint32_t)y;
    write_reg(cpu, op->d, subtract ? addend - product : addend + product, f);
}

/* The upper half of a 128-bit product. */
OPERATION void multiply_high(Cpu *cpu, const Op *op, Form f)
{
    uint64_t x = read_x(cpu, op->n, f), y = read_x(cpu, op->m, f);
    uint128 product = f.sign ? (uint128)((int128)(int64_t)x * (int64_t)y) : (uint128)x * y;
    write_x(cpu, op->d, product >> 64, f);
}

/* Neither a zero divisor nor overflow traps. */
OPERATION void divide(Cpu *cpu, const Op *op, Form f)
{
    uint64_t x = read_reg(cpu, op->n, f), y = read_reg(cpu, op->m, f), quotient;
    if (y == 0)
        quotient = 0;
    else if (!f.sign)
        quotient = f.sf ? x / y : (uint32_t)x / (uint32_t)y;
    else if (signed_reg_value(y, f) == -1)
        quotient = -x;
    else
        quotient = f.sf ? (int64_t)x / (int64_t)y : (int32_t)x / (int32_t)y;
    write_reg(cpu, op->d, quotient, f);
}
