/* The arithmetic of one integer lane, from which the Advanced SIMD operations are composed.
 *
 * Where an operation has lanes of two widths, its form describes the narrower. A64's "2" instructions read
 * the upper half of a source as AArch32 would read an odd D register: by its slot. */
#pragma once

#include "isa/vector/lanes.h"

/* What a result does to the lane that it goes into. */
typedef enum Accumulate { ACCUMULATE_NONE, ACCUMULATE_ADD, ACCUMULATE_SUBTRACT } Accumulate;

/* What becomes of a result that its lane cannot hold. */
typedef enum Saturation { SATURATE_NONE, SATURATE, SATURATE_UNSIGNED } Saturation;

INLINE Form widened(Form f)
{
    return arranged(f, f.size + 1, f.lanes);
}

INLINE Form widened_if(bool widen, Form f)
{
    return arranged(f, f.size + widen, f.lanes);
}

INLINE Form with_sign(Form f, bool sign)
{
    f.sign = sign;
    return f;
}

/* A lane as the number that it stands for, with room to compute exactly. */
INLINE int128 exact_lane(const Vec *vec, unsigned i, Form f)
{
    int64_t value = lane(vec, i, f);
    return f.sign ? (int128)value : (int128)(uint64_t)value;
}

INLINE uint64_t lane_max(Form f)
{
    return ones(lane_bits(f) - f.sign);
}

INLINE int64_t lane_min(Form f)
{
    return f.sign ? (int64_t)~lane_max(f) : 0;
}

/* SatQ */
INLINE int128 saturate_lane(Cpu *cpu, int128 value, Form f)
{
    int128 clamped = value > lane_max(f) ? (int128)lane_max(f) : value < lane_min(f) ? lane_min(f) : value;
    note_saturation(cpu, clamped != value, f);
    return clamped;
}

INLINE uint64_t fit_lane(Cpu *cpu, int128 value, Saturation saturation, Form f)
{
    if (saturation == SATURATE_NONE)
        return value;
    return saturate_lane(cpu, value, with_sign(f, f.sign && saturation != SATURATE_UNSIGNED));
}

/* RShr, by at most 126 bits. */
INLINE int128 shift_lane_right(int128 value, unsigned amount, bool rounding)
{
    return (value + (((int128)rounding << amount) >> 1)) >> amount;
}

INLINE int128 accumulate_lane(int128 old, int128 value, Accumulate accumulate)
{
    return accumulate == ACCUMULATE_NONE ? value : accumulate == ACCUMULATE_ADD ? old + value : old - value;
}

/* The destination, or zeros if the operation does not depend on it. */
INLINE Vec read_accumulator(Cpu *cpu, const Op *op, Accumulate accumulate, Form f)
{
    return accumulate == ACCUMULATE_NONE ? (Vec){0} : read_vec(cpu, op->d, f);
}

/* `value` in each lane of f. */
INLINE Vec repeat_lane(uint64_t value, Form f)
{
    uint64_t mask = ones(lane_bits(f)), half = (value & mask) * (UINT64_MAX / mask);
    return (Vec){.u64 = {half & ones(8 * vec_bytes(f)), vec_bytes(f) > 8 ? half : 0}};
}

/* The second source: a vector, or one of its lanes repeated. */
INLINE Vec read_multiplier(Cpu *cpu, const Op *op, bool by_element, Form f)
{
    return by_element ? repeat_lane(read_lane(cpu, op->m, op->index, f), f) : read_vec(cpu, op->m, f);
}

/* Writes half a vector: as usual, or if `upper`, above the half that is there. */
INLINE void write_narrowed(Cpu *cpu, unsigned slot, Vec value, bool upper, Form f)
{
    if (upper)
        write_vec(cpu, slot, (Vec){.u64 = {read_vec(cpu, slot, f).u64[0], value.u64[0]}}, arranged(f, 3, 2));
    else
        write_vec(cpu, slot, value, f);
}
