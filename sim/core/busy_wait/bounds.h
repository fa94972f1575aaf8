/* Follows the count through the steps of a lookahead. For each register, flag and store it keeps a range that
 * holds the value, at whatever moments of a stretch of time the guest reads the counter and the timers. */
#pragma once

#include "sim/core/busy_wait/lookahead.h"
#include "sim/core/busy_wait/range.h"

typedef struct Bounded {
    Range range;
    uint64_t age; /* if it varies, how many rounds have ended since the earliest read that it depends on */
} Bounded;

typedef struct BoundedStore {
    uint64_t physical, size;
    Bounded value;
} BoundedStore;

enum { FLAG_N = REG_SLOTS, FLAG_Z, FLAG_C, FLAG_V, BOUNDED_SLOTS, MAX_ROUND_STORES = 128 };

typedef struct Bounds {
    Lookahead *lookahead;
    Cpu *cpu;                       /* the lookahead's */
    uint64_t first_step, last_step; /* the stretch of time */
    unsigned rounds;                /* that have ended */
    unsigned store_count, next_store;
    bool input_varies;  /* in the current step, */
    uint64_t input_age; /* and the greatest age of an input */
    bool is_lost;
    Bounded slots[BOUNDED_SLOTS];
    BoundedStore stores[MAX_ROUND_STORES]; /* in order; each round overwrites those of the one before */
} Bounds;

/* Restarts the lookahead, for a stretch of this many steps. It must be less than 2^31 ticks. */
void bounds_begin(Bounds *bounds, Lookahead *lookahead, uint64_t steps);
/* Takes a step of the lookahead. False if the time might change where it branches, whether its condition
 * holds or what it accesses, or if the step does something with the time that is not followed. */
bool bounds_step(Bounds *bounds);
/* False if the round did not store to the same places as the one before. */
bool bounds_end_round(Bounds *bounds);
