/* Tries single rounds of a loop at later times. That proves nothing about the rounds in between. */
#pragma once

#include "sim/core/busy_wait/lookahead.h"

enum { MAX_ROUND_STEPS = 512 };

/* Once around a loop, from where the machine is. */
typedef struct Round {
    unsigned steps; /* 0 if it did not come back */
    uint64_t path;  /* a hash of the instructions that it executed */
} Round;

typedef struct Loop {
    const Cpu *cpu;
    Lookahead *lookahead;
    Round round; /* the one that the machine is about to make */
} Loop;

/* Takes the lookahead around the loop at the time of a later round. */
Round try_round(const Loop *loop, uint64_t later);
bool sample_takes_same_path(const Loop *loop, uint64_t later);
/* Whether it is all the same if a round is made now, or half way through these rounds. Not so for a loop that
 * counts its rounds, or does any other work. */
bool samples_make_no_difference(const Loop *loop, uint64_t rounds);
