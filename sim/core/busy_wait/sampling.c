#include "sim/core/busy_wait/sampling.h"

Round try_round(const Loop *loop, uint64_t later)
{
    Cpu *ahead = lookahead_cpu(loop->lookahead);
    ahead->steps = loop->cpu->steps + later * loop->round.steps;
    unsigned limit = loop->round.steps ? loop->round.steps : MAX_ROUND_STEPS;
    for (Round round = {0}; round.steps++ < limit && lookahead_step(loop->lookahead);) {
        round.path = add_to_hash(round.path, ahead->regs.pc | ahead->effects.skipped);
        if (lookahead_has_come_round(loop->lookahead))
            return round;
    }
    return (Round){0};
}

bool sample_takes_same_path(const Loop *loop, uint64_t later)
{
    lookahead_restart(loop->lookahead);
    Round round = try_round(loop, later);
    return round.steps && round.path == loop->round.path;
}

/* The last round of each trial overwrites what a loop keeps of the round before. */
bool samples_make_no_difference(const Loop *loop, uint64_t rounds)
{
    uint64_t without_extra_round = 0;
    for (int trial = 0; trial < 3; trial++) {
        lookahead_restart(loop->lookahead);
        if ((trial && !try_round(loop, trial == 1 ? 0 : rounds / 2).steps) ||
            !try_round(loop, rounds).steps || !try_round(loop, rounds + 1).steps)
            return false;
        uint64_t outcome = lookahead_fingerprint(loop->lookahead);
        if (trial && outcome != without_extra_round)
            return false;
        without_extra_round = outcome;
    }
    return true;
}
