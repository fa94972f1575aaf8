/* Floating-point multiply-accumulate: fused and chained, scalar and vector, real and complex. */
#pragma once

#include "fp/half_lanes.h"
#include "fp/plain.h"
#include "isa/vector/fp_lanes.h"

/* d = a + x * y, negated and rounded as the FP_MAC_ bits of `mac_flags` say. */
INLINE void accumulate_products(Cpu *cpu, const Op *op, FpOperands in, unsigned mac_flags, Form f)
{
    Vec addend = read_vec(cpu, op->a, f), result = {0};
    if (f.size == FP_HALF && f.lanes > 1) {
        fp_half_mul_add_lanes(result.u16, addend.u16, in.x.u16, in.y.u16, f.lanes, mac_flags,
                              fp_env(cpu, 0, f));
        return write_vec(cpu, op->d, result, f);
    }
    for (unsigned i = 0; i < f.lanes; i++) {
        uint64_t a = lane(&addend, i, f), x = lane(&in.x, i, f), y = lane(&in.y, i, f), sum;
        FpEnv *env = fp_env(cpu, i, f);
        if (f.slow_path || f.neon || !fp_plain_mul_add(f.size, a, x, y, mac_flags, &sum, env))
            sum = fp_mul_add(f.size, a, x, y, mac_flags, env);
        set_lane(&result, i, sum, f);
    }
    write_vec(cpu, op->d, result, f);
}

OPERATION void fp_multiply_add(Cpu *cpu, const Op *op, Form f, unsigned mac_flags, FpPairing pairing)
{
    /* With its size a constant, the slow path moves a whole register at once. Traces spend long here. */
    Form halves = arranged(f, FP_HALF, FP_HALF_LANES);
    if (f.slow_path && f.size == halves.size && f.lanes == halves.lanes)
        accumulate_products(cpu, op, read_fp_operands(cpu, op, pairing, halves), mac_flags, halves);
    else
        accumulate_products(cpu, op, read_fp_operands(cpu, op, pairing, f), mac_flags, f);
}

/* FMLAL and FMLSL: f describes the single-precision side. */
UNSPECIALISED void fp_multiply_add_long(Cpu *cpu, const Op *op, Form f, bool subtract, FpPairing pairing)
{
    Form half = arranged(f, FP_HALF, f.lanes);
    FpOperands in = read_fp_operands(cpu, op, pairing, half);
    Vec addend = read_vec(cpu, op->a, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        uint64_t x = subtract ? fp_negate(FP_HALF, in.x.u16[i]) : in.x.u16[i];
        result.u32[i] = fp_mul_add_widening(addend.u32[i], x, in.y.u16[i], fp_env(cpu, i, f));
    }
    write_vec(cpu, op->d, result, f);
}

/* BFMLALB and BFMLALT: the even or odd BFloat16 lanes are the upper halves of singles. */
UNSPECIALISED void bfloat_multiply_add_long(Cpu *cpu, const Op *op, Form f, bool top, FpPairing pairing)
{
    FpOperands narrow = read_fp_operands(cpu, op, pairing, arranged(f, 1, 8)), in = {0};
    for (unsigned i = 0; i < 4; i++) {
        in.x.u16[2 * i + 1] = narrow.x.u16[2 * i + top];
        in.y.u16[2 * i + 1] = narrow.y.u16[2 * i + top];
    }
    accumulate_products(cpu, op, in, 0, f);
}

/* BFDOT: each 32-bit lane of an operand holds two BFloat16 values. */
UNSPECIALISED void bfloat_dot_product(Cpu *cpu, const Op *op, Form f, FpPairing pairing)
{
    FpOperands in = read_fp_operands(cpu, op, pairing, f);
    Vec sum = read_vec(cpu, op->a, f);
    for (unsigned i = 0; i < f.lanes; i++)
        sum.u32[i] = fp_bfloat_dot_add(sum.u32[i], in.x.u32[i], in.y.u32[i], fp_env(cpu, i, f));
    write_vec(cpu, op->d, sum, f);
}

/* BFMMLA: a 2 by 2 matrix accumulates a 2 by 4 one times the transpose of another. */
UNSPECIALISED void bfloat_matrix_multiply(Cpu *cpu, const Op *op, Form f)
{
    FpOperands in = read_fp_operands(cpu, op, FP_LANEWISE, f);
    Vec sum = read_vec(cpu, op->a, f);
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t *row = &in.x.u32[i / 2 * 2], *column = &in.y.u32[i % 2 * 2];
        for (unsigned k = 0; k < 2; k++)
            sum.u32[i] = fp_bfloat_dot_add(sum.u32[i], row[k], column[k], fp_env(cpu, i, f));
    }
    write_vec(cpu, op->d, sum, f);
}

/* A complex number is a pair of lanes, real part first. This is m, or its pair number `index`, turned by
 * op->quarter_turns. */
INLINE Vec read_rotated(Cpu *cpu, const Op *op, FpPairing pairing, Form f)
{
    Vec result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        unsigned source = pairing == FP_BY_ELEMENT ? 2 * op->index + i % 2 : i;
        uint64_t part = read_lane(cpu, op->m, source ^ (op->quarter_turns & 1), f);
        bool negated = bit(op->quarter_turns + 1 - i % 2, 1);
        set_lane(&result, i, negated ? fp_negate(f.size, part) : part, f);
    }
    return result;
}

/* FCMLA: the rotated m is scaled by the real parts of n or, after an odd number of turns, the imaginary. */
UNSPECIALISED void fp_complex_multiply_add(Cpu *cpu, const Op *op, Form f, FpPairing pairing)
{
    Vec n = read_vec(cpu, op->n, f);
    FpOperands in = {.y = read_rotated(cpu, op, pairing, f)};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&in.x, i, lane(&n, (i & ~1u) | (op->quarter_turns & 1), f), f);
    accumulate_products(cpu, op, in, 0, f);
}

UNSPECIALISED void fp_complex_add(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->n, f), y = read_rotated(cpu, op, FP_LANEWISE, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, fp_add(f.size, lane(&x, i, f), lane(&y, i, f), fp_env(cpu, i, f)), f);
    write_vec(cpu, op->d, result, f);
}
