/* Integer addition and subtraction of lanes, in all their variations. */
#pragma once

#include "isa/vector/integer_lanes.h"

INLINE int128 add_lanes(const Vec *x, Form x_form, const Vec *y, Form y_form, unsigned i, bool sub)
{
    return accumulate_lane(exact_lane(x, i, x_form), exact_lane(y, i, y_form),
                           sub ? ACCUMULATE_SUBTRACT : ACCUMULATE_ADD);
}

OPERATION void vector_add(Cpu *cpu, const Op *op, Form f, bool sub, Saturation saturation)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, fit_lane(cpu, add_lanes(&x, f, &y, f, i, sub), saturation, f), f);
    write_vec(cpu, op->d, result, f);
}

UNSPECIALISED void vector_add_halving(Cpu *cpu, const Op *op, Form f, bool sub, bool rounding)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, shift_lane_right(add_lanes(&x, f, &y, f, i, sub), 1, rounding), f);
    write_vec(cpu, op->d, result, f);
}

/* SUQADD and USQADD: f.sign is that of the destination, and the source has the other. */
UNSPECIALISED void vector_add_mixed(Cpu *cpu, const Op *op, Form f)
{
    Vec x = read_vec(cpu, op->d, f), y = read_vec(cpu, op->n, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, saturate_lane(cpu, add_lanes(&x, f, &y, with_sign(f, !f.sign), i, false), f), f);
    write_vec(cpu, op->d, result, f);
}

UNSPECIALISED void vector_add_long(Cpu *cpu, const Op *op, Form f, bool sub, bool first_is_wide)
{
    Form first = widened_if(first_is_wide, f);
    Vec x = read_vec(cpu, op->n, first), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, add_lanes(&x, first, &y, f, i, sub), widened(f));
    write_vec(cpu, op->d, result, widened(f));
}

/* Keeps the high half of each sum. */
UNSPECIALISED void vector_add_narrow(Cpu *cpu, const Op *op, Form f, bool sub, bool rounding, bool upper)
{
    Form wide = widened(f);
    Vec x = read_vec(cpu, op->n, wide), y = read_vec(cpu, op->m, wide), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, shift_lane_right(add_lanes(&x, wide, &y, wide, i, sub), lane_bits(f), rounding),
                 f);
    write_narrowed(cpu, op->d, result, upper, f);
}

UNSPECIALISED void vector_distance(Cpu *cpu, const Op *op, Form f, Accumulate accumulate, bool widen)
{
    Form out = widened_if(widen, f);
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f),
        result = read_accumulator(cpu, op, accumulate, out);
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 difference = add_lanes(&x, f, &y, f, i, true);
        int128 distance = difference < 0 ? -difference : difference;
        set_lane(&result, i, accumulate_lane(lane(&result, i, out), distance, accumulate), out);
    }
    write_vec(cpu, op->d, result, out);
}

/* Negates every lane or, if `absolute`, the negative ones. */
UNSPECIALISED void vector_negate(Cpu *cpu, const Op *op, Form f, bool absolute, Saturation saturation)
{
    Vec x = read_vec(cpu, op->n, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++) {
        int128 value = exact_lane(&x, i, f);
        set_lane(&result, i, fit_lane(cpu, absolute && value > 0 ? value : -value, saturation, f), f);
    }
    write_vec(cpu, op->d, result, f);
}
