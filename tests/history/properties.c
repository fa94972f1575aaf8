/* properties PROPERTY GUEST SEED: checks history against a machine that only ever runs forward. */
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "tests/history/fixture.h"
#include "tests/history/guest_layout.h"

enum { GOALS = 24, PLENTY = 256 << 20 };

typedef enum ChangeKind { MEMORY, ROUNDING, VECTOR, EXTRA_INSTRUCTION, CHANGE_KINDS } ChangeKind;

typedef struct Change {
    uint64_t step, value;
    ChangeKind kind;
} Change;

typedef struct TestRun {
    const char *program;
    uint64_t random;
    Fixture fixture;
    Change changes[CHANGE_KINDS]; /* in order of step */
    unsigned change_count;
} TestRun;

static uint64_t random_between(TestRun *test, uint64_t low, uint64_t high)
{
    test->random = mix(test->random, 0x5eed);
    return low + test->random % (high - low + 1);
}

static uint64_t steps_of(const Fixture *fixture)
{
    return halfstep_step_count(fixture->machine);
}

static void make_change(Fixture *fixture, Change change)
{
    static const uint32_t nop[] = {0xd503201f, 0xe320f000, 0xbf00};
    HalfstepMachine *machine = fixture->machine;
    uint64_t pc = halfstep_get(machine, HALFSTEP_PC);
    switch (change.kind) {
    case MEMORY: halfstep_write_memory(machine, SEED, &change.value, 4); break;
    case ROUNDING: halfstep_set(machine, HALFSTEP_FPCR, (change.value % 3 + 1) << 22); break;
    case VECTOR:
        halfstep_write_register(machine, (HalfstepRegister){HALFSTEP_V0 + 15, 8, 8}, &change.value);
        break;
    default:
        halfstep_evaluate(machine, nop[halfstep_isa(machine)]);
        halfstep_set(machine, HALFSTEP_PC, pc);
        break;
    }
}

static void run_to(Fixture *fixture, uint64_t goal)
{
    halfstep_run(fixture->machine, goal - steps_of(fixture));
    require(steps_of(fixture) == goal, "the plain run ended at %" PRIu64 ": %s", steps_of(fixture),
            halfstep_error(fixture->machine));
}

static void seek(TestRun *test, uint64_t goal)
{
    require(halfstep_seek(test->fixture.machine, goal), "seek: %s", halfstep_error(test->fixture.machine));
}

static void run_to_exit(Fixture *fixture)
{
    HalfstepStop stop = halfstep_run(fixture->machine, HALFSTEP_FOREVER);
    require(stop == HALFSTEP_EXITED && halfstep_exit_status(fixture->machine) == GOOD_STATUS,
            "the guest stopped (%d) at %" PRIu64 ": %s", stop, steps_of(fixture),
            halfstep_error(fixture->machine));
    fixture->frontier = steps_of(fixture);
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Runs on to the exit, then visits scattered steps, their neighbours and the steps around each change. */
static void compare_with_plain_run(TestRun *test)
{
    run_to_exit(&test->fixture);
    uint64_t start = halfstep_history_start(test->fixture.machine), end = steps_of(&test->fixture);
    uint64_t goals[GOALS] = {start, end, end - 1}, digests[GOALS];
    unsigned count = 3;
    for (unsigned i = 0; test->change_count && i < 3; i++)
        goals[count++] = test->changes[test->change_count - 1].step + i - 1;
    for (; count < GOALS; count++)
        goals[count] =
            count % 3 ? goals[count - 1] - (goals[count - 1] > start) : random_between(test, start, end);
    qsort(goals, GOALS, sizeof *goals, by_value);

    Fixture plain;
    fixture_open(&plain, test->program);
    for (unsigned i = 0, made = 0; i < GOALS; i++) {
        /* An extra instruction is a step, which comes after the state at its count. */
        for (; made < test->change_count &&
               test->changes[made].step + (test->changes[made].kind == EXTRA_INSTRUCTION) <= goals[i];
             made++) {
            run_to(&plain, test->changes[made].step);
            make_change(&plain, test->changes[made]);
        }
        if (steps_of(&plain) != goals[i])
            run_to(&plain, goals[i]);
        digests[i] = fixture_digest(&plain);
    }
    require(test->change_count || plain.output == test->fixture.output, "the output differs");
    halfstep_destroy(plain.machine);

    /* All the way down, and then to and fro. Replay may forget what a tight limit has no room for. */
    for (unsigned visit = 0; visit < GOALS + GOALS / 4; visit++) {
        unsigned i = visit < GOALS ? GOALS - 1 - visit : random_between(test, 0, GOALS - 1);
        if (visit >= GOALS && goals[i] < halfstep_history_start(test->fixture.machine))
            continue;
        seek(test, goals[i]);
        require(fixture_digest(&test->fixture) == digests[i], "step %" PRIu64 " differs", goals[i]);
    }
}

static void going_back_equals_going_less_far(TestRun *test)
{
    compare_with_plain_run(test);
    require(halfstep_history_start(test->fixture.machine) == 0, "the start was forgotten");
}

static void changes_replace_the_future(TestRun *test)
{
    run_to_exit(&test->fixture);
    uint64_t share = steps_of(&test->fixture) / (CHANGE_KINDS + 1);
    for (ChangeKind kind = 0; kind < CHANGE_KINDS; kind++) {
        Change change = {kind * share + random_between(test, share / 2, share), test->random, kind};
        seek(test, change.step);
        test->fixture.frontier = change.step;
        make_change(&test->fixture, change);
        test->changes[test->change_count++] = change;
        compare_with_plain_run(test);
    }
}

static void thinning_keeps_the_start(TestRun *test)
{
    halfstep_record_history(test->fixture.machine, 700 << 10);
    going_back_equals_going_less_far(test);
}

static void forgetting_keeps_the_limit(TestRun *test)
{
    enum { LIMIT = 300 << 10 };
    HalfstepMachine *machine = test->fixture.machine;
    halfstep_record_history(machine, LIMIT);
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    while (halfstep_run(machine, 50000) == HALFSTEP_LIMIT)
        require(mallinfo2().uordblks + mallinfo2().hblkhd <= before + LIMIT + LIMIT / 8, "over the limit");
    uint64_t start = halfstep_history_start(machine);
    require(start > 0 && start < steps_of(&test->fixture), "history starts at %" PRIu64, start);
    require(!halfstep_seek(machine, start - 1), "it went back to what it has forgotten");
    compare_with_plain_run(test);
}

/* The latest steps before `end` that are of interest, as an observer of a plain run finds them. */
typedef struct Sightings {
    uint64_t breakpoint_address, at_breakpoint, wrote_code, took_exception;
} Sightings;

static bool took_exception(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    (void)context, (void)machine;
    return step->exception != NULL;
}

static bool take_note(void *context, HalfstepMachine *machine, const HalfstepStep *step)
{
    Sightings *seen = context;
    uint64_t before = halfstep_step_count(machine) - 1;
    if (step->exception)
        seen->took_exception = before;
    if (step->semihosting) {
        seen->breakpoint_address = step->address;
        seen->at_breakpoint = before;
    }
    for (unsigned i = 0; i < step->access_count; i++)
        if (step->accesses[i].is_write && step->accesses[i].address == SEED + 8)
            seen->wrote_code = before;
    return true;
}

static void expect_backward(TestRun *test, uint64_t from, HalfstepObserver wanted, HalfstepStop stop,
                            uint64_t at)
{
    seek(test, from);
    HalfstepStop got = halfstep_run_backward(test->fixture.machine, wanted, NULL);
    require(got == stop && steps_of(&test->fixture) == at, "stop %d at %" PRIu64 ", not %d at %" PRIu64, got,
            steps_of(&test->fixture), stop, at);
}

static void running_backward_finds_the_latest(TestRun *test)
{
    HalfstepMachine *machine = test->fixture.machine;
    uint64_t from = random_between(test, 4500000, 6000000);
    Fixture plain;
    Sightings seen = {0};
    fixture_open(&plain, test->program);
    run_to(&plain, from - 500000);
    halfstep_set_observer(plain.machine, take_note, &seen);
    run_to(&plain, from);
    halfstep_destroy(plain.machine);
    run_to_exit(&test->fixture);

    expect_backward(test, from, took_exception, HALFSTEP_INTERRUPTED, seen.took_exception);
    require(halfstep_last_step(machine)->exception, "the step that was found is not described");
    halfstep_add_breakpoint(machine, seen.breakpoint_address);
    expect_backward(test, from, NULL, HALFSTEP_BREAKPOINT, seen.at_breakpoint);
    halfstep_remove_breakpoint(machine, seen.breakpoint_address);
    halfstep_add_watchpoint(machine, SEED + 9, 1, HALFSTEP_WATCH_WRITE);
    expect_backward(test, from, NULL, HALFSTEP_WATCHPOINT, seen.wrote_code);
    require(halfstep_run(machine, 10) == HALFSTEP_WATCHPOINT, "the next step does not touch the watchpoint");
    halfstep_remove_watchpoint(machine, SEED + 9, 1, HALFSTEP_WATCH_WRITE);
    halfstep_add_breakpoint(machine, 4);
    expect_backward(test, from, NULL, HALFSTEP_HISTORY_START, 0);
}

static void interrupted_input_is_asked_for_again(TestRun *test)
{
    for (unsigned i = 0; i < 3; i++) {
        test->fixture.refuses_to_wait = true;
        require(halfstep_run(test->fixture.machine, HALFSTEP_FOREVER) == HALFSTEP_INTERRUPTED,
                "no interruption");
        test->fixture.refuses_to_wait = false;
        run_to(&test->fixture, steps_of(&test->fixture) + 1000);
    }
    going_back_equals_going_less_far(test);
}

static void snapshots_repeat_a_run(TestRun *test)
{
    Fixture *fixture = &test->fixture;
    run_to(fixture, random_between(test, 1000000, 3000000));
    uint64_t at_snapshot = fixture_digest(fixture);
    HalfstepSnapshot *snapshot = halfstep_snapshot(fixture->machine);
    fixture->output = 0;
    run_to_exit(fixture);
    uint64_t at_exit = fixture_digest(fixture), output = fixture->output;

    require(halfstep_restore(fixture->machine, snapshot), "%s", halfstep_error(fixture->machine));
    require(fixture_digest(fixture) == at_snapshot, "the restored state differs");
    require(halfstep_history_start(fixture->machine) == steps_of(fixture), "history did not start again");
    fixture->output = fixture->frontier = 0;
    run_to_exit(fixture);
    require(fixture_digest(fixture) == at_exit && fixture->output == output, "the second run differs");

    HalfstepMachine *bare = halfstep_create(HALFSTEP_BOARD_BARE);
    require(!halfstep_restore(bare, snapshot), "the snapshot was restored to another board");
    halfstep_destroy(bare);
    halfstep_snapshot_free(snapshot);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(TestRun *test);
    } properties[] = {
        {"back", going_back_equals_going_less_far},    {"changes", changes_replace_the_future},
        {"thinning", thinning_keeps_the_start},        {"forgetting", forgetting_keeps_the_limit},
        {"search", running_backward_finds_the_latest}, {"input", interrupted_input_is_asked_for_again},
        {"snapshots", snapshots_repeat_a_run},
    };
    for (size_t i = 0; argc == 4 && i < sizeof properties / sizeof *properties; i++) {
        if (strcmp(argv[1], properties[i].name) != 0)
            continue;
        TestRun test = {.program = argv[2], .random = strtoull(argv[3], NULL, 0)};
        fixture_open(&test.fixture, test.program);
        halfstep_record_history(test.fixture.machine, PLENTY);
        properties[i].check(&test);
        halfstep_destroy(test.fixture.machine);
        return 0;
    }
    require(false, "usage: properties PROPERTY GUEST SEED");
}
