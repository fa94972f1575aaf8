#include "sim/core/busy_wait/proof.h"

#include <string.h>

#include "sim/core/busy_wait/bounds.h"

/* All that a round can change. */
typedef struct Outcome {
    Bounded slots[BOUNDED_SLOTS];
    Registers others; /* which never vary */
    uint32_t pstate;
    bool event;
    BoundedStore stores[MAX_ROUND_STORES];
} Outcome;

/* Returns how many of its bytes are in use. */
static size_t note_outcome(Outcome *outcome, const Bounds *bounds)
{
    memset(outcome, 0, offsetof(Outcome, stores));
    memcpy(outcome->slots, bounds->slots, sizeof outcome->slots);
    memcpy(&outcome->others, &bounds->cpu->regs, sizeof outcome->others);
    memset(outcome->others.x, 0, sizeof outcome->others.x);
    memset(&outcome->others.flags, 0, sizeof outcome->others.flags);
    outcome->pstate = bounds->cpu->sys.pstate;
    outcome->event = bounds->cpu->sys.event;
    size_t store_bytes = bounds->store_count * sizeof *bounds->stores;
    memcpy(outcome->stores, bounds->stores, store_bytes);
    return offsetof(Outcome, stores) + store_bytes;
}

static bool follow_round(const Loop *loop, Bounds *bounds)
{
    for (unsigned i = 0; i < loop->round.steps; i++)
        if (!bounds_step(bounds))
            return false;
    return lookahead_has_come_round(loop->lookahead) && bounds_end_round(bounds);
}

Proof prove_idle(const Loop *loop, uint64_t rounds)
{
    Bounds bounds;
    Outcome outcomes[2];
    bounds_begin(&bounds, loop->lookahead, (rounds + ROUNDS_TO_CATCH_UP) * loop->round.steps);
    for (unsigned round = 0; round < MAX_PROOF_ROUNDS && follow_round(loop, &bounds); round++) {
        size_t size = note_outcome(&outcomes[round % 2], &bounds);
        if (round && memcmp(&outcomes[0], &outcomes[1], size) == 0)
            return PROOF_HOLDS;
    }
    return bounds.rounds ? PROOF_FAILS_IN_LATER_ROUND : PROOF_FAILS_IN_FIRST_ROUND;
}
