/* Runs each case of a batch in three ways, and compares each with what QEMU made of it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/machine.h"
#include "tests/differential/cases.h"

/* A block runs only if the steps that remain could cover the longest. */
enum { AMPLE_STEPS = 1000 };
enum { CLASS_STEP = 0x32, CLASS_BKPT = 0x38, CLASS_BRK = 0x3c };

typedef struct Comparer {
    HalfstepIsa isa;
    HalfstepMachine *slow_path, *engines[ENGINES];
    unsigned case_count;
} Comparer;

/* No vector table is installed, so an exception leaves the machine as it was before the instruction. */
static HalfstepStep run_on_slow_path(Comparer *c, const Case *given, State *result)
{
    set_state(c->slow_path, c->isa, &given->state);
    bool faulted = false;
    for (unsigned i = 0; i < given->opcode_count && !faulted; i++)
        faulted = halfstep_step(c->slow_path) != HALFSTEP_LIMIT;
    get_state(c->slow_path, c->isa, result);
    result->faulted = faulted;
    return *halfstep_last_step(c->slow_path);
}

/* The first run builds the block and makes the pages reachable, so the second stays in fast handlers.
 * Returns whether it did, up to the stop. */
static bool run_in_block(Comparer *c, HalfstepMachine *machine, const Case *given, const State *expected,
                         unsigned rounds, State *result)
{
    uint8_t saved[4], stop[4];
    HalfstepIsa landing_isa = c->isa == HALFSTEP_A64            ? HALFSTEP_A64
                              : expected->pstate & PSTATE_THUMB ? HALFSTEP_T32
                                                                : HALFSTEP_A32;
    unsigned size = put_opcode(stop, landing_isa, stop_opcode(landing_isa));
    bool plants_stop = !expected->faulted && (expected->pc != given->end || landing_isa != c->isa) &&
                       halfstep_read_memory(machine, expected->pc, saved, size);
    if (plants_stop)
        halfstep_write_memory(machine, expected->pc, stop, size);
    uint64_t slow_path_steps = 0;
    for (unsigned round = 0; round < rounds; round++) {
        set_state(machine, c->isa, &given->state);
        uint64_t before = machine->slow_path_steps;
        halfstep_run(machine, AMPLE_STEPS);
        slow_path_steps = machine->slow_path_steps - before;
    }
    if (plants_stop)
        halfstep_write_memory(machine, expected->pc, saved, size);
    get_state(machine, c->isa, result);
    result->faulted = result->pc >= given->state.pc && result->pc < given->end;
    return slow_path_steps == 1 && !result->faulted;
}

/* Whether a stop at the branch target would overwrite the case, or turn scratch memory into code. */
static bool target_cannot_hold_a_stop(const Case *given, const State *expected)
{
    return !expected->faulted && ((expected->pc + 4 > given->state.pc && expected->pc < given->end) ||
                                  expected->pc - (SCRATCH_MIDDLE - 4096) < 8192);
}

static bool agrees(const Comparer *c, const char *way, const Case *given, const HalfstepStep *step,
                   const State *expected, const State *actual)
{
    if (memcmp(expected, actual, sizeof *actual) == 0)
        return true;
    printf("differs %" PRIu32 " %s:", given->line, way);
    print_differences(c->isa, expected, actual);
    if (actual->faulted && !expected->faulted)
        printf(" %s", halfstep_error(c->slow_path));
    printf(" given ");
    print_inputs(c->isa, &given->state, step->general_read, step->vector_read);
    putchar('\n');
    return false;
}

static void compare_case(Comparer *c, const Case *given, State *expected)
{
    unsigned class = expected->syndrome >> 26 & 0x3f;
    bool stopped = (class == CLASS_BKPT || class == CLASS_BRK) && expected->pc == given->end;
    expected->faulted = class != CLASS_STEP && !stopped;
    normalise_state(c->isa, expected);

    State actual;
    HalfstepStep step = run_on_slow_path(c, given, &actual);
    bool executed = !actual.faulted && !step.skipped;
    /* An interworking branch to an A32 address with bit 1 set is UNPREDICTABLE. */
    if (c->isa != HALFSTEP_A64 && !(expected->pstate & PSTATE_THUMB) && (expected->pc ^ actual.pc) == 2)
        return;
    if (!agrees(c, "slow path", given, &step, expected, &actual))
        return;
    bool stayed_in_block = false;
    /* Making a block hot takes long, so only some cases do. */
    Engine end = c->case_count++ % 16 ? ENGINE_STITCHED_WHEN_HOT : ENGINES;
    for (Engine engine = 0; engine < end && !target_cannot_hold_a_stop(given, expected); engine++) {
        unsigned rounds = engine == ENGINE_STITCHED_WHEN_HOT ? DEFAULT_STITCH_THRESHOLD + 2
                                                             : 1 + (step.access_count || step.branched);
        bool stayed = run_in_block(c, c->engines[engine], given, expected, rounds, &actual);
        if (!agrees(c, engine_names[engine], given, &step, expected, &actual))
            return;
        stayed_in_block = engine == ENGINE_STITCHED ? stayed : stayed_in_block;
    }
    if (executed)
        printf("agrees %" PRIu32 " %d %s\n", given->line, step.entry, stayed_in_block ? "fast" : "slow");
}

static HalfstepMachine *load_machine(HalfstepIsa isa, Engine engine, const Batch *batch)
{
    HalfstepMachine *machine = create_engine(engine, isa);
    if (!halfstep_write_memory(machine, BATCH_ADDRESS, batch->code, sizeof batch->code))
        die("%s", halfstep_error(machine));
    return machine;
}

void compare_batch(HalfstepIsa isa, FILE *input, FILE *qemu_results)
{
    Batch *batch = malloc(sizeof *batch);
    if (!batch || fread(batch, sizeof *batch, 1, input) != 1)
        die("cannot read the batch");
    Comparer c = {.isa = isa, .slow_path = load_machine(isa, ENGINE_PORTABLE, batch)};
    for (Engine engine = 0; engine < ENGINES; engine++)
        c.engines[engine] = load_machine(isa, engine, batch);
    for (uint64_t i = 0; i < batch->count; i++) {
        Case given, outcome;
        if (fread(&given, sizeof given, 1, input) != 1 ||
            fread(&outcome, sizeof outcome, 1, qemu_results) != 1)
            die("case %" PRIu64 " is missing", i);
        compare_case(&c, &given, &outcome.state);
    }
    printf("cases %" PRIu64 "\n", batch->count);
    halfstep_destroy(c.slow_path);
    for (Engine engine = 0; engine < ENGINES; engine++)
        halfstep_destroy(c.engines[engine]);
    free(batch);
}
