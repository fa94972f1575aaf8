/* Random operands: ordinary ones, which reach the host's fast paths, and those at every kind of edge. */
#pragma once

#include "tests/differential/state.h"

typedef struct Random {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
unsigned random_below(Random *random, unsigned limit);
bool random_chance(Random *random, unsigned percent);

/* What an instruction probably takes. It steers the choice, and other types are tried too. */
typedef struct LaneHint {
    unsigned bits;
    bool is_float, is_bfloat;
} LaneHint;

/* All but the PC, for EL0 or User mode. */
void random_state(Random *random, HalfstepIsa isa, uint8_t it_state, LaneHint hint, State *state);
