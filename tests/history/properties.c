/* properties PROPERTY GUEST SEED: checks history against a machine that only ever runs forward. */
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "tests/history/guest_layout.h"
#include "tests/history/rig.h"

enum { GOALS = 24, PLENTY = 256 << 20 };

typedef enum ChangeKind { MEMORY, ROUNDING, VECTOR, EXTRA_INSTRUCTION, CHANGE_KINDS } ChangeKind;

typedef struct Change {
    uint64_t step, value;
    ChangeKind kind;
} Change;

typedef struct Trial {
    const char *program;
    uint64_t random;
    Rig rig;
    Change changes[CHANGE_KINDS]; /* in order of step */
    unsigned change_count;
} Trial;

static uint64_t random_between(Trial *trial, uint64_t low, uint64_t high)
{
    trial->random = mix(trial->random, 0x5eed);
    return low + trial->random % (high - low + 1);
}

static uint64_t steps_of(const Rig *rig)
{
    return halfstep_step_count(rig->machine);
}

static void make_change(Rig *rig, Change change)
{
    static const uint32_t nop[] = {0xd503201f, 0xe320f000, 0xbf00};
    HalfstepMachine *machine = rig->machine;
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

static void run_to(Rig *rig, uint64_t goal)
{
    halfstep_run(rig->machine, goal - steps_of(rig));
    require(steps_of(rig) == goal, "the plain run ended at %" PRIu64 ": %s", steps_of(rig),
            halfstep_error(rig->machine));
}

static void seek(Trial *trial, uint64_t goal)
{
    require(halfstep_seek(trial->rig.machine, goal), "seek: %s", halfstep_error(trial->rig.machine));
}

static void run_to_exit(Rig *rig)
{
    HalfstepStop stop = halfstep_run(rig->machine, HALFSTEP_FOREVER);
    require(stop == HALFSTEP_EXITED && halfstep_exit_status(rig->machine) == GOOD_STATUS,
            "the guest stopped (%d) at %" PRIu64 ": %s", stop, steps_of(rig), halfstep_error(rig->machine));
    rig->frontier = steps_of(rig);
}

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Runs on to the exit, then visits scattered steps, their neighbours and the steps around each change. */
static void compare_with_plain_run(Trial *trial)
{
    run_to_exit(&trial->rig);
    uint64_t start = halfstep_history_start(trial->rig.machine), end = steps_of(&trial->rig);
    uint64_t goals[GOALS] = {start, end, end - 1}, digests[GOALS];
    unsigned count = 3;
    for (unsigned i = 0; trial->change_count && i < 3; i++)
        goals[count++] = trial->changes[trial->change_count - 1].step + i - 1;
    for (; count < GOALS; count++)
        goals[count] =
            count % 3 ? goals[count - 1] - (goals[count - 1] > start) : random_between(trial, start, end);
    qsort(goals, GOALS, sizeof *goals, by_value);

    Rig plain;
    rig_open(&plain, trial->program);
    for (unsigned i = 0, made = 0; i < GOALS; i++) {
        /* An extra instruction is a step, which comes after the state at its count. */
        for (; made < trial->change_count &&
               trial->changes[made].step + (trial->changes[made].kind == EXTRA_INSTRUCTION) <= goals[i];
             made++) {
            run_to(&plain, trial->changes[made].step);
            make_change(&plain, trial->changes[made]);
        }
        if (steps_of(&plain) != goals[i])
            run_to(&plain, goals[i]);
        digests[i] = rig_digest(&plain);
    }
    require(trial->change_count || plain.output == trial->rig.output, "the output differs");
    halfstep_destroy(plain.machine);

    /* All the way down, and then to and fro. Replay may forget what a tight limit has no room for. */
    for (unsigned visit = 0; visit < GOALS + GOALS / 4; visit++) {
        unsigned i = visit < GOALS ? GOALS - 1 - visit : random_between(trial, 0, GOALS - 1);
        if (visit >= GOALS && goals[i] < halfstep_history_start(trial->rig.machine))
            continue;
        seek(trial, goals[i]);
        require(rig_digest(&trial->rig) == digests[i], "step %" PRIu64 " differs", goals[i]);
    }
}

static void going_back_equals_going_less_far(Trial *trial)
{
    compare_with_plain_run(trial);
    require(halfstep_history_start(trial->rig.machine) == 0, "the start was forgotten");
}

static void changes_replace_the_future(Trial *trial)
{
    run_to_exit(&trial->rig);
    uint64_t share = steps_of(&trial->rig) / (CHANGE_KINDS + 1);
    for (ChangeKind kind = 0; kind < CHANGE_KINDS; kind++) {
        Change change = {kind * share + random_between(trial, share / 2, share), trial->random, kind};
        seek(trial, change.step);
        trial->rig.frontier = change.step;
        make_change(&trial->rig, change);
        trial->changes[trial->change_count++] = change;
        compare_with_plain_run(trial);
    }
}

static void thinning_keeps_the_start(Trial *trial)
{
    halfstep_record_history(trial->rig.machine, 700 << 10);
    going_back_equals_going_less_far(trial);
}

static void forgetting_keeps_the_limit(Trial *trial)
{
    enum { LIMIT = 300 << 10 };
    HalfstepMachine *machine = trial->rig.machine;
    halfstep_record_history(machine, LIMIT);
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    while (halfstep_run(machine, 50000) == HALFSTEP_LIMIT)
        require(mallinfo2().uordblks + mallinfo2().hblkhd <= before + LIMIT + LIMIT / 8, "over the limit");
    uint64_t start = halfstep_history_start(machine);
    require(start > 0 && start < steps_of(&trial->rig), "history starts at %" PRIu64, start);
    require(!halfstep_seek(machine, start - 1), "it went back to what it has forgotten");
    compare_with_plain_run(trial);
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

static void expect_backward(Trial *trial, uint64_t from, HalfstepObserver wanted, HalfstepStop stop,
                            uint64_t at)
{
    seek(trial, from);
    HalfstepStop got = halfstep_run_backward(trial->rig.machine, wanted, NULL);
    require(got == stop && steps_of(&trial->rig) == at, "stop %d at %" PRIu64 ", not %d at %" PRIu64, got,
            steps_of(&trial->rig), stop, at);
}

static void running_backward_finds_the_latest(Trial *trial)
{
    HalfstepMachine *machine = trial->rig.machine;
    uint64_t from = random_between(trial, 4500000, 6000000);
    Rig plain;
    Sightings seen = {0};
    rig_open(&plain, trial->program);
    run_to(&plain, from - 500000);
    halfstep_set_observer(plain.machine, take_note, &seen);
    run_to(&plain, from);
    halfstep_destroy(plain.machine);
    run_to_exit(&trial->rig);

    expect_backward(trial, from, took_exception, HALFSTEP_INTERRUPTED, seen.took_exception);
    require(halfstep_last_step(machine)->exception, "the step that was found is not described");
    halfstep_add_breakpoint(machine, seen.breakpoint_address);
    expect_backward(trial, from, NULL, HALFSTEP_BREAKPOINT, seen.at_breakpoint);
    halfstep_remove_breakpoint(machine, seen.breakpoint_address);
    halfstep_add_watchpoint(machine, SEED + 9, 1, HALFSTEP_WATCH_WRITE);
    expect_backward(trial, from, NULL, HALFSTEP_WATCHPOINT, seen.wrote_code);
    require(halfstep_run(machine, 10) == HALFSTEP_WATCHPOINT, "the next step does not touch the watchpoint");
    halfstep_remove_watchpoint(machine, SEED + 9, 1, HALFSTEP_WATCH_WRITE);
    halfstep_add_breakpoint(machine, 4);
    expect_backward(trial, from, NULL, HALFSTEP_HISTORY_START, 0);
}

static void interrupted_input_is_asked_for_again(Trial *trial)
{
    for (unsigned i = 0; i < 3; i++) {
        trial->rig.refuses_to_wait = true;
        require(halfstep_run(trial->rig.machine, HALFSTEP_FOREVER) == HALFSTEP_INTERRUPTED,
                "no interruption");
        trial->rig.refuses_to_wait = false;
        run_to(&trial->rig, steps_of(&trial->rig) + 1000);
    }
    going_back_equals_going_less_far(trial);
}

static void snapshots_repeat_a_run(Trial *trial)
{
    Rig *rig = &trial->rig;
    run_to(rig, random_between(trial, 1000000, 3000000));
    uint64_t at_snapshot = rig_digest(rig);
    HalfstepSnapshot *snapshot = halfstep_snapshot(rig->machine);
    rig->output = 0;
    run_to_exit(rig);
    uint64_t at_exit = rig_digest(rig), output = rig->output;

    require(halfstep_restore(rig->machine, snapshot), "%s", halfstep_error(rig->machine));
    require(rig_digest(rig) == at_snapshot, "the restored state differs");
    require(halfstep_history_start(rig->machine) == steps_of(rig), "history did not start again");
    rig->output = rig->frontier = 0;
    run_to_exit(rig);
    require(rig_digest(rig) == at_exit && rig->output == output, "the second run differs");

    HalfstepMachine *bare = halfstep_create(HALFSTEP_BOARD_BARE);
    require(!halfstep_restore(bare, snapshot), "the snapshot was restored to another board");
    halfstep_destroy(bare);
    halfstep_snapshot_free(snapshot);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(Trial *trial);
    } properties[] = {
        {"back", going_back_equals_going_less_far},    {"changes", changes_replace_the_future},
        {"thinning", thinning_keeps_the_start},        {"forgetting", forgetting_keeps_the_limit},
        {"search", running_backward_finds_the_latest}, {"input", interrupted_input_is_asked_for_again},
        {"snapshots", snapshots_repeat_a_run},
    };
    for (size_t i = 0; argc == 4 && i < sizeof properties / sizeof *properties; i++) {
        if (strcmp(argv[1], properties[i].name) != 0)
            continue;
        Trial trial = {.program = argv[2], .random = strtoull(argv[3], NULL, 0)};
        rig_open(&trial.rig, trial.program);
        halfstep_record_history(trial.rig.machine, PLENTY);
        properties[i].check(&trial);
        halfstep_destroy(trial.rig.machine);
        return 0;
    }
    require(false, "usage: properties PROPERTY GUEST SEED");
}
