#include "sim/core/busy_wait/busy_wait.h"

#include "sim/core/busy_wait/lookahead.h"

enum { MAX_ROUND_STEPS = 512, MAX_BACKOFF = 11 };

/* In rounds. A round that is tried costs as much as some fifty that are run. Each is a multiple of
 * NANOSECONDS_PER_TICK, so the guest goes on to read the very counts that it would have read anyway. */
enum { SHORTEST_STRIDE = 128, FIRST_STRIDE = 1024, LONGEST_STRIDE = 4096 };
_Static_assert(SHORTEST_STRIDE % NANOSECONDS_PER_TICK == 0, "the clock moves by whole ticks");

/* These see a wait out, and keep a limit on steps a bound on the host's time if the wait has no end. */
enum { ROUNDS_BETWEEN_REVIEWS = 2 * SHORTEST_STRIDE };

/* The times that one review may try. Until a review succeeds, the loop is more likely to be working. */
enum { MAX_TRIES = 64, MAX_TRIES_AFTER_FAILURE = 6 };

/* Once around a loop, from where the machine is. */
typedef struct Round {
    unsigned steps; /* 0 if it did not come back */
    uint64_t path;  /* a hash of the instructions that it executed */
} Round;

typedef struct Review {
    const Cpu *cpu;
    Lookahead *lookahead;
    Round next;           /* the round that the machine is about to make, */
    uint64_t fingerprint; /* and what that leaves */
} Review;

/* A function that reads the counter may be called from several places in one round. */
static bool is_at_same_place(const Registers *a, const Registers *b)
{
    unsigned sp = a->isa == ISA_A64 ? REG_SP : REG_SP32, lr = a->isa == ISA_A64 ? REG_LR : REG_LR32;
    return a->pc == b->pc && a->x[sp] == b->x[sp] && a->x[lr] == b->x[lr];
}

/* Takes the lookahead around the loop at the time of a later round. */
static Round try_round(const Review *review, uint64_t later)
{
    Cpu *ahead = lookahead_cpu(review->lookahead);
    ahead->steps = review->cpu->steps + later * review->next.steps;
    /* A much longer round has left the loop. */
    unsigned limit = review->next.steps ? 2 * review->next.steps : MAX_ROUND_STEPS;
    for (Round round = {0}; round.steps++ < limit && lookahead_step(review->lookahead);) {
        round.path = add_to_hash(round.path, ahead->regs.pc | ahead->effects.skipped);
        if (is_at_same_place(&ahead->regs, &review->cpu->regs))
            return round;
    }
    return (Round){0};
}

/* A round may take another path and still only be waiting, as when it divides the count in software. It then
 * leaves no trace once the clock is put back. */
static bool is_still_waiting(const Review *review, uint64_t later)
{
    lookahead_restart(review->lookahead);
    Round round = try_round(review, later);
    return round.steps &&
           (round.path == review->next.path ||
            (try_round(review, 0).steps && lookahead_fingerprint(review->lookahead) == review->fingerprint));
}

/* Not so for a loop that counts its rounds, or does any other work. The last round of each trial overwrites
 * what a loop keeps of the round before. */
static bool rounds_make_no_difference(const Review *review, uint64_t rounds)
{
    uint64_t outcomes[2];
    for (int with_extra_round = 0; with_extra_round < 2; with_extra_round++) {
        lookahead_restart(review->lookahead);
        if ((with_extra_round && !try_round(review, rounds / 2).steps) || !try_round(review, rounds).steps ||
            !try_round(review, rounds + 1).steps)
            return false;
        outcomes[with_extra_round] = lookahead_fingerprint(review->lookahead);
    }
    return outcomes[0] == outcomes[1];
}

/* Strides grow until one goes past the end of the wait or the next event, and then close in on that. */
static uint64_t rounds_to_skip(const Review *review)
{
    const Cpu *cpu = review->cpu;
    uint64_t most = (cpu->next_event - cpu->steps - 1) / review->next.steps, stride = FIRST_STRIDE,
             rounds = 0;
    bool nears_end = false;
    for (int tries = cpu->sys.review_backoff ? MAX_TRIES_AFTER_FAILURE : MAX_TRIES;
         nears_end ? rounds && stride >= SHORTEST_STRIDE : tries > 0; tries--) {
        if (rounds + stride <= most && is_still_waiting(review, rounds + stride))
            rounds += stride;
        else
            nears_end = true;
        if (nears_end)
            stride /= 2;
        else if (stride < LONGEST_STRIDE)
            stride *= 2;
    }
    return rounds && rounds_make_no_difference(review, rounds) ? rounds : 0;
}

enum { NO_READ = -1, NO_WAIT = -2 };

/* How many steps come before the next read of the counter or a timer. */
static int steps_before_read(Lookahead *lookahead)
{
    Cpu *ahead = lookahead_cpu(lookahead);
    ahead->sys.review_step = 0;
    for (int steps = 0; steps < MAX_ROUND_STEPS; steps++) {
        if (!lookahead_step(lookahead))
            return NO_WAIT;
        if (ahead->sys.review_step)
            return steps;
    }
    return NO_READ;
}

static bool timer_is_running(const Cpu *cpu)
{
    for (Timer timer = 0; timer < TIMER_COUNT; timer++)
        if (timer_ticks_left(cpu, timer) != 0 && timer_ticks_left(cpu, timer) != TIMER_NEVER)
            return true;
    return false;
}

static bool back_off(Cpu *cpu)
{
    cpu->sys.review_backoff += cpu->sys.review_backoff < MAX_BACKOFF;
    cpu->sys.review_step = 0;
    if (timer_is_running(cpu))
        ask_for_review(cpu, cpu->steps);
    return false;
}

static bool hold_review(HalfstepMachine *machine)
{
    Cpu *cpu = &machine->cpu;
    /* The performance monitors would show that instructions had been left out. */
    if (cpu->sys.pmu.is_enabled)
        return back_off(cpu);
    Review review = {.cpu = cpu, .lookahead = lookahead_begin(machine)};
    if (!review.lookahead) {
        machine_fail(machine, "the host is out of memory");
        machine->host_failed = true;
        cpu_abandon_step(cpu);
    }
    /* A round that begins with the read has decided by its end what to make of it. */
    int distance = steps_before_read(review.lookahead);
    if (distance > 0) {
        cpu->sys.review_step = cpu->steps + distance;
        return false;
    }
    if (distance == NO_WAIT || (distance == NO_READ && !timer_is_running(cpu)))
        return back_off(cpu);
    lookahead_restart(review.lookahead);
    review.next = try_round(&review, 0);
    review.fingerprint = lookahead_fingerprint(review.lookahead);
    uint64_t rounds = review.next.steps ? rounds_to_skip(&review) : 0;
    if (!rounds)
        return back_off(cpu);
    cpu->sys.skipped_ticks += rounds * review.next.steps / NANOSECONDS_PER_TICK;
    cpu->sys.review_backoff = 0;
    cpu->sys.review_step = cpu->steps + (uint64_t)ROUNDS_BETWEEN_REVIEWS * review.next.steps;
    return true;
}

bool skip_busy_wait(HalfstepMachine *machine)
{
    Cpu *cpu = &machine->cpu;
    if (!cpu->sys.review_step || cpu->next_event <= cpu->steps)
        return false;
    bool skipped = cpu->steps >= cpu->sys.review_step && hold_review(machine);
    if (cpu->sys.review_step && cpu->sys.review_step < cpu->next_event)
        cpu->next_event = cpu->sys.review_step;
    return skipped;
}
