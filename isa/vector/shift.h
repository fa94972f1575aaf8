/* Shifts of lanes, with the widening and narrowing moves, which are shifts by zero. */
#pragma once

#include "isa/vector/integer_lanes.h"

/* A shift by 64 or more gives a stand-in with the same sign, which is also too big for any lane and also
 * wraps to zero. */
INLINE int128 shift_lane_left(int128 value, unsigned amount)
{
    return amount < 64 ? value * ((int128)1 << amount) : ((value > 0) - (value < 0)) * ((int128)1 << 64);
}

UNSPECIALISED void vector_shift_left(Cpu *cpu, const Op *op, Form f, Saturation saturation)
{
    Vec x = read_vec(cpu, op->n, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, fit_lane(cpu, shift_lane_left(exact_lane(&x, i, f), op->amount), saturation, f),
                 f);
    write_vec(cpu, op->d, result, f);
}

UNSPECIALISED void vector_shift_right(Cpu *cpu, const Op *op, Form f, bool rounding, Accumulate accumulate)
{
    Vec x = read_vec(cpu, op->n, f), result = read_accumulator(cpu, op, accumulate, f);
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 shifted = shift_lane_right(exact_lane(&x, i, f), op->amount, rounding);
        set_lane(&result, i, accumulate_lane(lane(&result, i, f), shifted, accumulate), f);
    }
    write_vec(cpu, op->d, result, f);
}

/* The bits that the shift vacates keep what the destination had. */
UNSPECIALISED void vector_shift_insert(Cpu *cpu, const Op *op, Form f, bool right)
{
    Vec x = read_vec(cpu, op->n, f), result = read_vec(cpu, op->d, f);
    uint64_t kept = right ? ~ones(lane_bits(f) - op->amount) : ones(op->amount);
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 value = exact_lane(&x, i, f);
        uint64_t shifted = right ? value >> op->amount : value << op->amount;
        set_lane(&result, i, shifted | (lane(&result, i, f) & kept), f);
    }
    write_vec(cpu, op->d, result, f);
}

/* Left by the signed low byte of each lane of m. */
UNSPECIALISED void vector_shift_by_lanes(Cpu *cpu, const Op *op, Form f, bool rounding, Saturation saturation)
{
    enum { BEYOND_EVERY_BIT = 65 };
    Vec x = read_vec(cpu, op->n, f), amounts = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 value = exact_lane(&x, i, f);
        int left = (int8_t)lane(&amounts, i, f), right = -left < BEYOND_EVERY_BIT ? -left : BEYOND_EVERY_BIT;
        value = left >= 0 ? shift_lane_left(value, left) : shift_lane_right(value, right, rounding);
        set_lane(&result, i, fit_lane(cpu, value, saturation, f), f);
    }
    write_vec(cpu, op->d, result, f);
}

/* Extends each lane, then shifts it left. */
UNSPECIALISED void vector_widen(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->n, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, (uint64_t)lane(&x, i, f) << op->amount, widened(f));
    write_vec(cpu, op->d, result, widened(f));
}

/* Shifts each lane right, then fits it into half its width. */
UNSPECIALISED void vector_narrow(Cpu *cpu, const Op *op, Form f, bool rounding, Saturation saturation,
                                 bool upper)
{
    Vec x = read_vec(cpu, op->n, widened(f)), result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 shifted = shift_lane_right(exact_lane(&x, i, widened(f)), op->amount, rounding);
        set_lane(&result, i, fit_lane(cpu, shifted, saturation, f), f);
    }
    write_narrowed(cpu, op->d, result, upper, f);
}
