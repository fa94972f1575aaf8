/* A register seen as lanes: "v0.8h", "v0.h[3]", "q1.f16", "d2.u8", "s0.f16", or just "x0". */
#pragma once

#include <stdio.h>

#include "halfstep.h"
#include "sim/frontend/bits.h"
#include "sim/support/values.h"

enum { MAX_VIEW_BYTES = 16, LANE_ERROR_SIZE = 160 };

typedef struct LaneView {
    HalfstepRegister reg; /* exactly the bytes of the lanes */
    ValueType type;
    /* The text gave the type. Otherwise it follows from the register: f32 for s0, u64 for v0. */
    bool is_typed;
} LaneView;

static inline unsigned lane_view_count(LaneView view)
{
    return view.reg.size / view.type.size;
}

/* Reads a whole view, with or without "$". In an arrangement, h, s and d are floating point and b is u8. */
bool lane_view_parse(HalfstepMachine *machine, const char *text, LaneView *view, char error[LANE_ERROR_SIZE]);
/* The register as lanes of `type`. A half in an S register is the one at the bottom. */
LaneView lane_view_of(HalfstepRegister reg, ValueType type);

/* Fills view.reg.size bytes from "1.5" (every lane), "1,2,3" or "{1, 2, 3}" (lane 0 first; the rest are
 * zero), or one 0x number, which is every lane's bits if the view is typed and it has no more digits than a
 * lane, and otherwise those of the whole view. */
bool lane_view_parse_value(LaneView view, const char *text, uint8_t *bytes, char error[LANE_ERROR_SIZE]);

/* Writes "1.5" for one lane and "{1.5, -inf}" for more; or with `hex`, "{0x3e00, 0xfc00}". */
void lanes_print(FILE *stream, ValueType type, const uint8_t *bytes, size_t count, bool hex);
/* Writes `size` bytes as one 0x number, with its leading zeros. */
void lanes_print_bits(FILE *stream, const uint8_t *bytes, size_t size);
