/* Proves that leaving out some rounds of a loop changes nothing but the number of steps.
 *
 * The loop is followed with each read of the time standing for every value that it has in a stretch. If no
 * decision depends on which, a round takes the same path whenever in the stretch it is made. If a round then
 * leaves the same constants, ranges and ages as the one before, so does every round after it. Whatever varies
 * is then a function of the reads of the last few rounds alone: a count of rounds would be a constant that
 * changed, and a sum of reads would go on ageing. So a few rounds after a skip, the machine is in the very
 * state that it would have been in at that time anyway. */
#pragma once

#include "sim/core/busy_wait/sampling.h"

/* How many rounds may pass until two leave the same. Nothing is older than that, so twice as many bring the
 * machine up to date after a skip. They are part of the stretch, and no event may come before they are over.
 */
enum { MAX_PROOF_ROUNDS = 4, ROUNDS_TO_CATCH_UP = 2 * MAX_PROOF_ROUNDS };

/* In steps. */
#define LONGEST_PROOF (UINT64_C(1) << 34)

typedef enum Proof {
    PROOF_HOLDS,
    PROOF_FAILS_IN_FIRST_ROUND,
    PROOF_FAILS_IN_LATER_ROUND, /* because of what one round leaves for the next */
} Proof;

Proof prove_idle(const Loop *loop, uint64_t rounds);
