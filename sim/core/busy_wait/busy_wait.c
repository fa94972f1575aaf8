#include "sim/core/busy_wait/busy_wait.h"

#include "sim/core/busy_wait/proof.h"
#include "sim/core/busy_wait/sampling.h"

enum { MAX_BACKOFF = 11 };

/* In rounds. A round that is tried costs as much as some fifty that are run. Each is a multiple of 64, so
 * the clock moves by whole ticks, and the cycle counter's divider keeps its phase. */
enum { SHORTEST_STRIDE = 128, FIRST_STRIDE = 1024, LONGEST_SAMPLED_STRIDE = 4096 };
_Static_assert(SHORTEST_STRIDE % NANOSECONDS_PER_TICK == 0, "the clock moves by whole ticks");

/* These see a wait out, and keep a limit on steps a bound on the host's time if the wait has no end. */
enum { ROUNDS_BETWEEN_REVIEWS = 2 * SHORTEST_STRIDE };

/* The strides that one review may take. Until a review succeeds, the loop is more likely to be working. */
enum { MAX_STRIDES = 64, MAX_SAMPLED_STRIDES_AFTER_FAILURE = 6 };

typedef struct Search {
    bool (*can_skip)(const Loop *loop, uint64_t rounds);
    uint64_t longest_stride;
    int strides;
} Search;

/* Strides grow until one goes past the end of the wait or the next event, and then close in on that. The
 * first is known to be good. */
static uint64_t longest_skip(const Loop *loop, Search search, uint64_t most)
{
    uint64_t rounds = FIRST_STRIDE, stride = 2 * FIRST_STRIDE;
    for (bool nears_end = false; nears_end ? stride >= SHORTEST_STRIDE : --search.strides > 0;) {
        if (rounds + stride <= most && search.can_skip(loop, rounds + stride))
            rounds += stride;
        else
            nears_end = true;
        if (nears_end)
            stride /= 2;
        else if (stride < search.longest_stride)
            stride *= 2;
    }
    return rounds;
}

static bool is_proved_idle(const Loop *loop, uint64_t rounds)
{
    return prove_idle(loop, rounds) == PROOF_HOLDS;
}

static uint64_t rounds_to_skip(const HalfstepMachine *machine, const Loop *loop)
{
    const Cpu *cpu = &machine->cpu;
    uint64_t steps = cpu->next_event - cpu->steps - 1;
    uint64_t fitting = (steps < LONGEST_PROOF ? steps : LONGEST_PROOF) / loop->round.steps;
    if (fitting < FIRST_STRIDE + ROUNDS_TO_CATCH_UP)
        return 0;
    uint64_t most = fitting - ROUNDS_TO_CATCH_UP;
    Proof proof = prove_idle(loop, FIRST_STRIDE);
    if (proof == PROOF_HOLDS)
        return longest_skip(loop, (Search){is_proved_idle, UINT64_MAX, MAX_STRIDES}, most);
    /* EDK2 waits by subtracting the ticks since the round before from those that are left. */
    if (!machine->boot.has_bios || proof != PROOF_FAILS_IN_LATER_ROUND ||
        !sample_takes_same_path(loop, FIRST_STRIDE))
        return 0;
    int strides = cpu->sys.review_backoff ? MAX_SAMPLED_STRIDES_AFTER_FAILURE : MAX_STRIDES;
    uint64_t rounds =
        longest_skip(loop, (Search){sample_takes_same_path, LONGEST_SAMPLED_STRIDE, strides}, most);
    return samples_make_no_difference(loop, rounds) ? rounds : 0;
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
    Loop loop = {.cpu = cpu, .lookahead = lookahead_begin(machine)};
    if (!loop.lookahead) {
        machine_fail(machine, "the host is out of memory");
        machine->host_failed = true;
        cpu_abandon_step(cpu);
    }
    /* A round that begins with the read has decided by its end what to make of it. */
    int distance = steps_before_read(loop.lookahead);
    if (distance > 0) {
        cpu->sys.review_step = cpu->steps + distance;
        return false;
    }
    if (distance == NO_WAIT || (distance == NO_READ && !timer_is_running(cpu)))
        return back_off(cpu);
    lookahead_restart(loop.lookahead);
    loop.round = try_round(&loop, 0);
    uint64_t rounds = loop.round.steps ? rounds_to_skip(machine, &loop) : 0;
    if (!rounds)
        return back_off(cpu);
    cpu->sys.skipped_ticks += rounds * loop.round.steps / NANOSECONDS_PER_TICK;
    cpu->sys.review_backoff = 0;
    cpu->sys.review_step = cpu->steps + (uint64_t)ROUNDS_BETWEEN_REVIEWS * loop.round.steps;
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
