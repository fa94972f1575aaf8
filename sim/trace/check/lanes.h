/* Seeing a vector register as an instruction sees it. */
#pragma once

#include "sim/support/values.h"
#include "sim/trace/read/registers.h"

typedef struct LaneType {
    unsigned size; /* in bytes */
    bool is_float, is_scalar;
} LaneType;

/* The lanes of register `id` as an input of the instruction, or of its result. */
LaneType input_lane_type(const HalfstepInstruction *insn, int id);
LaneType result_lane_type(const HalfstepInstruction *insn);

/* How many representable values apart two numbers are. False if either is a NaN. */
bool ulp_distance(uint64_t a, uint64_t b, unsigned size, uint64_t *distance);
