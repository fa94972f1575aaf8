/* Integer and polynomial multiplication of lanes, and the dot products of bytes. */
#pragma once

#include "isa/vector/integer_lanes.h"

/* No factor is wider than 32 bits, so the low 64 bits of the product are all of it. */
INLINE int64_t multiply_lanes(const Vec *x, const Vec *y, unsigned i, Form f)
{
    return (int64_t)((uint64_t)lane(x, i, f) * (uint64_t)lane(y, i, f));
}

UNSPECIALISED void vector_multiply(Cpu *cpu, const Op *op, Form f, Accumulate accumulate, bool by_element,
                                   bool widen)
{
    Form out = widened_if(widen, f);
    Vec x = read_vec(cpu, op->n, f), y = read_multiplier(cpu, op, by_element, f);
    Vec result = read_accumulator(cpu, op, accumulate, out);
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, accumulate_lane(lane(&result, i, out), multiply_lanes(&x, &y, i, f), accumulate),
                 out);
    write_vec(cpu, op->d, result, out);
}

/* The high half of twice the product. It is accumulated exactly, and only then rounded and saturated. */
UNSPECIALISED void vector_doubling_high(Cpu *cpu, const Op *op, Form f, Accumulate accumulate,
                                        bool by_element, bool rounding)
{
    Vec x = read_vec(cpu, op->n, f), y = read_multiplier(cpu, op, by_element, f);
    Vec result = read_accumulator(cpu, op, accumulate, f);
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 old = exact_lane(&result, i, f) * ((int128)1 << lane_bits(f));
        int128 sum = accumulate_lane(old, (int128)2 * multiply_lanes(&x, &y, i, f), accumulate);
        set_lane(&result, i, saturate_lane(cpu, shift_lane_right(sum, lane_bits(f), rounding), f), f);
    }
    write_vec(cpu, op->d, result, f);
}

/* Twice the product, saturated both before and after it is accumulated. */
UNSPECIALISED void vector_doubling_long(Cpu *cpu, const Op *op, Form f, Accumulate accumulate,
                                        bool by_element)
{
    Form out = widened(f);
    Vec x = read_vec(cpu, op->n, f), y = read_multiplier(cpu, op, by_element, f);
    Vec result = read_accumulator(cpu, op, accumulate, out);
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 product = saturate_lane(cpu, (int128)2 * multiply_lanes(&x, &y, i, f), out);
        set_lane(&result, i,
                 saturate_lane(cpu, accumulate_lane(lane(&result, i, out), product, accumulate), out), out);
    }
    write_vec(cpu, op->d, result, out);
}

/* PolynomialMult */
INLINE uint128 carryless_product(uint64_t x, uint64_t y)
{
    uint128 product = 0;
    for (; y; y &= y - 1)
        product ^= (uint128)x * (y & -y);
    return product;
}

UNSPECIALISED void vector_polynomial_bytes(Cpu *cpu, const Op *op, Form f, bool widen)
{
    Form out = widened_if(widen, f);
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, carryless_product(x.u8[i], y.u8[i]), out);
    write_vec(cpu, op->d, result, out);
}

OPERATION void vector_polynomial_128(Cpu *cpu, const Op *op, Form f)
{
    uint128 product = carryless_product(read_lane(cpu, op->n, 0, f), read_lane(cpu, op->m, 0, f));
    write_vec(cpu, op->d, (Vec){.u64 = {product, product >> 64}}, arranged(f, 3, 2));
}

/* The sum of `count` products of bytes. Those of `x` are signed as f says. */
INLINE uint32_t dot_bytes(const uint8_t *x, const uint8_t *y, unsigned count, bool y_is_signed, Form f)
{
    int32_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += (f.sign ? (int8_t)x[i] : x[i]) * (y_is_signed ? (int8_t)y[i] : y[i]);
    return sum;
}

/* The form is that of the 32-bit sums, here and below. */
UNSPECIALISED void vector_dot(Cpu *cpu, const Op *op, Form f, bool m_is_signed, bool by_element)
{
    Vec x = read_vec(cpu, op->n, f), y = read_multiplier(cpu, op, by_element, f),
        sums = read_vec(cpu, op->d, f);
    for (unsigned i = 0; i < f.lanes; i++)
        sums.u32[i] += dot_bytes(&x.u8[4 * i], &y.u8[4 * i], 4, m_is_signed, f);
    write_vec(cpu, op->d, sums, f);
}

/* MatMulAdd: two rows of eight bytes, by two columns. */
UNSPECIALISED void vector_matrix_multiply(Cpu *cpu, const Op *op, Form f, bool m_is_signed)
{
    Vec rows = read_vec(cpu, op->n, f), columns = read_vec(cpu, op->m, f), sums = read_vec(cpu, op->d, f);
    for (unsigned i = 0; i < 4; i++)
        sums.u32[i] += dot_bytes(&rows.u8[i / 2 * 8], &columns.u8[i % 2 * 8], 8, m_is_signed, f);
    write_vec(cpu, op->d, sums, f);
}
