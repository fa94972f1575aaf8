/* Following a trace step by step. */
#include "sim/trace/check/lockstep.h"

#include <inttypes.h>
#include <stdlib.h>

#include "halfstep/debug.h"
#include "halfstep/system.h"

enum { HISTORY_BYTES = 256 << 20 };

static const char *const isa_names[] = {"A64", "A32", "T32"};

/* Goes where the trace goes next. */
SELDOM static void adopt_pc(Lockstep *lockstep)
{
    const TraceInstruction *next = &lockstep->trace.next;
    HalfstepIsa isa = halfstep_isa(lockstep->machine);
    if (!next->line)
        return;
    if (isa != next->isa && isa != HALFSTEP_A64)
        write_bits(lockstep->machine, HALFSTEP_PSTATE, next->isa == HALFSTEP_T32 ? PSTATE_T : 0, PSTATE_T);
    if (halfstep_get(lockstep->machine, HALFSTEP_PC) != next->address)
        halfstep_set(lockstep->machine, HALFSTEP_PC, next->address);
}

SELDOM static void adopt_step(Lockstep *lockstep)
{
    adopt_registers(lockstep);
    adopt_stores(lockstep);
    adopt_pc(lockstep);
    core_state_read(&lockstep->before, lockstep->machine);
}

static void undo_step(Lockstep *lockstep)
{
    undo_registers(lockstep);
    forget_own_stores(lockstep);
}

static bool vectors_are_unplaced(const Lockstep *lockstep, uint64_t expected, uint64_t actual)
{
    uint64_t table_bytes = lockstep->trace.next.isa == HALFSTEP_A64 ? 0x800 : 0x20;
    return lockstep->step->exception && lockstep->dialect != DIALECT_HALFSTEP && actual < table_bytes &&
           expected % table_bytes == actual;
}

/* Of an instruction in halfstep's own trace, or 0 if its line is no longer at hand. */
static uint64_t step_number_at(const Lockstep *lockstep, uint64_t line)
{
    char text[QUOTE_BYTES];
    lines_recall(&lockstep->check->lines, line, text, sizeof text);
    const char *bracket = strchr(text, '(');
    return bracket ? strtoull(bracket + 1, NULL, 10) : 0;
}

static void suggest_lost_lines(const Lockstep *lockstep, Difference *difference)
{
    uint64_t from = step_number_at(lockstep, lockstep->trace.instruction.line),
             to = step_number_at(lockstep, lockstep->trace.next.line);
    if (from && to > from + 1)
        snprintf(difference->note, sizeof difference->note,
                 "step %" PRIu64 " is followed by step %" PRIu64 ", so lines of the trace are missing", from,
                 to);
}

SELDOM static void pc_differs(Lockstep *lockstep, uint64_t actual, HalfstepIsa isa, bool branch_differs)
{
    const TraceStep *trace = &lockstep->trace;
    uint64_t expected = branch_differs ? trace->branch_target : trace->next.address;
    lockstep->must_adopt = true;
    bool may_branch = lockstep->step->branched || lockstep->step->skipped || lockstep->step->exception;
    if (lockstep->ignore->masks[0][HALFSTEP_PC] || vectors_are_unplaced(lockstep, expected, actual)) {
        tally(lockstep, TALLY_IGNORED, 1);
        return;
    }
    if (may_branch && results_are_open(lockstep))
        return;
    if (expected == actual) {
        divergence_add_note(&lockstep->divergence, DIFFERENT_PC, trace->next.line, "instruction set",
                            "the trace goes on in %s, and halfstep in %s", isa_names[trace->next.isa],
                            isa_names[isa]);
        return;
    }
    Difference *difference = divergence_add(&lockstep->divergence, DIFFERENT_PC,
                                            branch_differs ? trace->branch_line : trace->next.line);
    strcpy(difference->what, "pc");
    difference->expected = expected;
    difference->actual = actual;
    difference->size = isa == HALFSTEP_A64 || expected >> 32 ? 8 : 4;
    if (lockstep->dialect == DIALECT_QEMU && !may_branch && lockstep->check->tallies[TALLY_INSTRUCTIONS] == 1)
        strcpy(difference->note, "was the log recorded with -singlestep and nochain?");
    else if (lockstep->dialect == DIALECT_HALFSTEP && trace->instruction.line)
        suggest_lost_lines(lockstep, difference);
}

static void compare_pc(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    uint64_t actual = halfstep_get(lockstep->machine, HALFSTEP_PC);
    HalfstepIsa isa = halfstep_isa(lockstep->machine);
    bool branch_differs = trace->branch_line && (trace->branch_target ^ actual) > 1;
    if (branch_differs || (trace->next.line && (trace->next.address != actual || trace->next.isa != isa)))
        pc_differs(lockstep, actual, isa, branch_differs);
}

static void compare_condition(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    bool skipped = lockstep->trace.instruction.skipped, is_own = lockstep->dialect == DIALECT_HALFSTEP;
    lockstep->habits.skips |= skipped && lockstep->dialect != DIALECT_ES;
    if (skipped == step->skipped || !step->size)
        return;
    /* Producers disagree about CSEL and its kin, and about CBZ in T32. */
    bool is_telling = skipped ? step->isa != HALFSTEP_A64 || step->branched
                              : lockstep->habits.skips && step->isa != HALFSTEP_T32;
    if ((is_own || is_telling) && !results_are_open(lockstep))
        divergence_add_note(&lockstep->divergence, DIFFERENT_CONDITION, lockstep->executed.line, "condition",
                            "it %s in the trace, and %s in halfstep", skipped ? "fails" : "passes",
                            skipped ? "passes" : "fails");
}

static const char *own_exception_cause(const Lockstep *lockstep)
{
    const char *cause = halfstep_exception_cause(lockstep->machine, &(uint64_t){0});
    return cause ? cause : lockstep->step->exception;
}

static void report_spurious_exception(Lockstep *lockstep)
{
    bool is_abort = lockstep->translates && trace_aborts(lockstep);
    uint64_t line =
        lockstep->trace.exception_line ? lockstep->trace.exception_line : lockstep->trace.next.line;
    divergence_add_note(&lockstep->divergence, DIFFERENT_EXECUTION, line, "exception",
                        is_abort ? "the trace takes an abort, and halfstep finds no cause for one"
                                 : "the trace takes one, and halfstep does not");
}

/* Returns whether both sides took an exception, or neither did. */
SELDOM static bool compare_exception(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    const char *taken = lockstep->step->exception;
    bool shows_exceptions = lockstep->dialect != DIALECT_QEMU && lockstep->dialect != DIALECT_GEM5 &&
                            lockstep->dialect != DIALECT_RTL;
    unsigned size = lockstep->step->size ? lockstep->step->size : trace->instruction.size;
    bool goes_straight_on = trace->next.address == lockstep->executed.address + size;
    if (!taken && trace->exception) {
        report_spurious_exception(lockstep);
        return false;
    }
    if (taken && !trace->exception && !(trace->is_last && lockstep->dialect != DIALECT_HALFSTEP) &&
        (shows_exceptions || goes_straight_on)) {
        divergence_add_note(&lockstep->divergence, DIFFERENT_EXECUTION, lockstep->executed.line, "exception",
                            "halfstep takes the %s exception, and the trace takes none: %s", taken,
                            own_exception_cause(lockstep));
        return false;
    }
    tally(lockstep, TALLY_EXCEPTIONS, taken && !(trace->is_last && !trace->exception));
    return true;
}

static int by_line(const void *a, const void *b)
{
    const Difference *x = a, *y = b;
    if (x->line != y->line)
        return x->line < y->line ? -1 : 1;
    return x->kind != y->kind ? (int)y->kind - (int)x->kind : strcmp(x->what, y->what);
}

/* Returns whether to go on. */
SELDOM static bool report(Lockstep *lockstep)
{
    Divergence *divergence = &lockstep->divergence;
    lockstep->must_adopt = true;
    if (in_ranges(&lockstep->ignore->code, lockstep->executed.address)) {
        tally(lockstep, TALLY_IGNORED, divergence->difference_count);
        return true;
    }
    qsort(divergence->differences, divergence->difference_count, sizeof(Difference), by_line);
    if (lockstep->step->exception && !*divergence->differences->note)
        snprintf(divergence->differences->note, sizeof divergence->differences->note,
                 "halfstep takes the %s exception: %.200s", lockstep->step->exception,
                 own_exception_cause(lockstep));
    divergence->ordinal = lockstep->check->tallies[TALLY_INSTRUCTIONS];
    divergence->executed = lockstep->executed;
    divergence->has_address = true;
    divergence->step = *lockstep->step;
    divergence->before = lockstep->before;
    core_state_read(&divergence->after, lockstep->machine);
    uint64_t count = lockstep->recent_count - 1; /* the last is the one that is blamed */
    divergence->recent_count = count < MAX_RECENT ? (unsigned)count : MAX_RECENT;
    for (unsigned i = 0; i < divergence->recent_count; i++)
        divergence->recent[i] = lockstep->recent[(count - divergence->recent_count + i) % RECENT_RING];
    return check_diverged(lockstep->check, divergence);
}

/* Compares the step that the simulator has just taken. Returns whether to go on. */
static bool compare_step(Lockstep *lockstep, HalfstepStop stop)
{
    Divergence *divergence = &lockstep->divergence;
    const TraceStep *trace = &lockstep->trace;
    if (stop == HALFSTEP_HOST_ERROR)
        return lines_fail(&lockstep->check->lines, lockstep->executed.line, "%s",
                          halfstep_error(lockstep->machine));
    if (stop != HALFSTEP_LIMIT)
        divergence_add_note(divergence, DIFFERENT_EXECUTION, lockstep->executed.line, "execution", "%s",
                            halfstep_error(lockstep->machine));
    if (stop != HALFSTEP_LIMIT ||
        ((lockstep->step->exception || trace->exception) && !compare_exception(lockstep))) {
        if (!report(lockstep))
            return false;
        undo_step(lockstep);
        adopt_step(lockstep);
        return true;
    }
    unsigned found_before = divergence->difference_count;
    compare_condition(lockstep);
    if (lockstep->step->access_count || trace->access_count)
        compare_stores(lockstep);
    if (trace->write_count ||
        !(trace->is_last && (lockstep->step->exception || lockstep->dialect == DIALECT_QEMU)))
        compare_registers(lockstep);
    compare_pc(lockstep);
    if (divergence->difference_count > found_before)
        blame_loads(lockstep);
    if (divergence->difference_count && !report(lockstep))
        return false;
    if (lockstep->must_adopt) {
        adopt_registers(lockstep);
        adopt_pc(lockstep);
    }
    if (trace->access_count)
        adopt_stores(lockstep);
    const HalfstepStep *step = lockstep->step;
    if (step->semihosting || step->system_write_count || step->exception || lockstep->return_is_uncertain)
        note_side_effects(lockstep);
    remember_registers(lockstep);
    return true;
}

static bool take_interrupt(Lockstep *lockstep)
{
    tally(lockstep, TALLY_INTERRUPTS, 1);
    HalfstepStop stop =
        halfstep_take_interrupt(lockstep->machine, lockstep->trace.exception == EXCEPTION_FIQ);
    return compare_step(lockstep, stop);
}

/* Whether a QEMU dump shows a change in a register that taking an interrupt leaves alone. */
static bool results_are_in_dump(Lockstep *lockstep)
{
    unsigned mode = mode_now(lockstep);
    for (const TraceWrite *write = lockstep->trace.writes;
         write < lockstep->trace.writes + lockstep->trace.write_count; write++) {
        RegisterPart part = resolve_name(&lockstep->names, lockstep->machine, write, mode);
        bool is_shared =
            is_vector_id(part.id) || (part.id >= 0 && part.id < (mode & PSTATE_AARCH32 ? 13 : HALFSTEP_SP));
        if (is_shared &&
            (write->value << 8 * part.offset ^ lockstep->before.values[part.id]) & part_mask(part))
            return true;
    }
    return false;
}

/* The trace gives an instruction's results together with those of an exception that comes after it. */
static void finish_before_exception(Lockstep *lockstep, bool doubts_results)
{
    compare_stores(lockstep);
    adopt_stores(lockstep);
    core_state_read(&lockstep->before, lockstep->machine);
    lockstep->trace.access_count = 0;
    lockstep->trace.branch_line = 0;
    if (doubts_results) {
        lockstep->unknown.general |= lockstep->step->general_written;
        lockstep->unknown.vector[0] |= lockstep->step->vector_written[0];
        lockstep->unknown.vector[1] |= lockstep->step->vector_written[1];
    }
}

/* QEMU may have dumped the state and then taken the interrupt instead of the instruction, or after it. */
SELDOM static bool follow_unannounced_interrupt(Lockstep *lockstep)
{
    bool unmasks = lockstep->step->pstate & ~halfstep_get(lockstep->machine, HALFSTEP_PSTATE) & 0xc0;
    TraceStep *trace = &lockstep->trace;
    if (unmasks || results_are_in_dump(lockstep)) {
        finish_before_exception(lockstep, true);
    } else {
        /* A change to the flags alone, or to a register that the handler cannot see, leaves no sign. */
        undo_step(lockstep);
        lockstep->banks_visited &= ~(1u << mode_before(lockstep));
    }
    lockstep->return_is_uncertain = lockstep->unknown.pstate = true;
    trace->instruction.skipped = false;
    return take_interrupt(lockstep);
}

SELDOM static void adopt_exception(Lockstep *lockstep, Tally reason)
{
    tally(lockstep, reason, 1);
    adopt_step(lockstep);
    lockstep->has_taken_exception = true;
    lockstep->return_is_uncertain |= lockstep->dialect == DIALECT_QEMU;
}

/* The trace aborts where it would have fetched an instruction. Returns whether to go on. */
SELDOM static bool follow_fetch_abort(Lockstep *lockstep)
{
    lockstep->trace.instruction.skipped = false;
    if (bus_may_refuse_fetch(lockstep)) {
        adopt_exception(lockstep, TALLY_ABORTS);
        return true;
    }
    if (halfstep_fetch_would_abort(lockstep->machine))
        return compare_step(lockstep, halfstep_step(lockstep->machine));
    report_spurious_exception(lockstep);
    if (!report(lockstep))
        return false;
    adopt_step(lockstep);
    return true;
}

/* The trace takes an exception in the instruction that the simulator has just executed, or after it. */
SELDOM static bool follow_exception(Lockstep *lockstep, HalfstepStop stop)
{
    const TraceStep *trace = &lockstep->trace;
    const HalfstepStep *step = lockstep->step;
    bool is_interrupt = trace->exception == EXCEPTION_IRQ || trace->exception == EXCEPTION_FIQ;
    /* Whether a register or an exception level exists at all is the device's choice. */
    if (!is_interrupt && step->unspecified && trace->next.line &&
        trace->next.address != halfstep_get(lockstep->machine, HALFSTEP_PC)) {
        undo_step(lockstep);
        adopt_exception(lockstep, TALLY_UNSPECIFIED);
        return true;
    }
    if (lockstep->divergence.difference_count || (step->exception && !lockstep->translates))
        return compare_step(lockstep, stop);
    if (is_interrupt)
        return follow_unannounced_interrupt(lockstep);
    if (!trace_aborts(lockstep))
        return compare_step(lockstep, stop);
    if (lockstep->translates && !step->exception && trace->exception != EXCEPTION_DATA_ABORT &&
        halfstep_fetch_would_abort(lockstep->machine)) {
        note_side_effects(lockstep);
        finish_before_exception(lockstep, step->general_written && results_are_open(lockstep));
        return follow_fetch_abort(lockstep);
    }
    if (lockstep->translates && !abort_is_left_open(lockstep) && !has_unknown_inputs(lockstep))
        return compare_step(lockstep, stop);
    if (step->access_count || step->exception)
        undo_step(lockstep);
    adopt_exception(lockstep, TALLY_ABORTS);
    return true;
}

static HalfstepStop execute(Lockstep *lockstep)
{
    Check *check = lockstep->check;
    if (!check->options->records_history)
        return lockstep->translates ? halfstep_step(lockstep->machine)
                                    : halfstep_evaluate(lockstep->machine, lockstep->executed.opcode);
    /* History is replayed from memory, so the code must be there. */
    HalfstepInstruction there = {.isa = lockstep->executed.isa, .address = lockstep->executed.address};
    if (!halfstep_fetch(lockstep->machine, &there) || there.opcode != lockstep->executed.opcode)
        place_opcode(lockstep->machine, &lockstep->executed);
    check->diverged_at = halfstep_step_count(lockstep->machine);
    return halfstep_step(lockstep->machine);
}

static bool follow_instruction(Lockstep *lockstep)
{
    TraceStep *trace = &lockstep->trace;
    const TraceInstruction *instruction = &trace->instruction;
    if (!check_count_instruction(lockstep->check))
        return false;
    bool is_fetched = !lockstep->translates || !halfstep_fetch_would_abort(lockstep->machine);
    if (lockstep->translates)
        locate_instruction(lockstep);
    if (is_fetched && !settle_opcode(lockstep))
        return lines_fail(&lockstep->check->lines, instruction->line,
                          "the opcode at 0x%" PRIx64
                          " is not given; record the log with -d in_asm,cpu,fpu,nochain, or name the program",
                          instruction->address);
    uint8_t it_state = it_state_of(instruction->isa, (uint64_t)lockstep->before.values[HALFSTEP_PSTATE]);
    lockstep->recent[lockstep->recent_count++ % RECENT_RING] = lockstep->executed =
        (Executed){instruction->line, instruction->address, instruction->opcode, instruction->isa, it_state};
    lockstep->decoded =
        decode_cached(&lockstep->decode_cache, instruction->isa, instruction->opcode, it_state);
    if (is_fetched && is_beyond_simulation(lockstep)) {
        adopt_step(lockstep);
        return true;
    }
    if (trace->access_count)
        settle_loads(lockstep);
    HalfstepStop stop = execute(lockstep);
    if (lockstep->dialect == DIALECT_QEMU && stop == HALFSTEP_LIMIT)
        trace->exception = infer_exception(lockstep);
    return trace->exception ? follow_exception(lockstep, stop) : compare_step(lockstep, stop);
}

/* Returns whether to go on. */
static bool follow_step(Lockstep *lockstep)
{
    TraceStep *trace = &lockstep->trace;
    lockstep->divergence.difference_count = 0;
    lockstep->must_adopt = lockstep->asked_if_open = lockstep->is_open = false;
    lockstep->changed_load_line = 0;
    lockstep->unknown_before = lockstep->unknown;
    if (trace->others_stored) {
        known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
        stop_translating(lockstep, "another core may have written to the tables");
    }
    if (trace->instruction.line && (trace->instruction.size || lockstep->dialect == DIALECT_QEMU))
        return follow_instruction(lockstep);
    trace->instruction.skipped = false;
    if (trace->exception == EXCEPTION_IRQ || trace->exception == EXCEPTION_FIQ)
        return take_interrupt(lockstep);
    if (lockstep->translates && trace->exception != EXCEPTION_RESET && trace->exception != EXCEPTION_SERROR &&
        trace_aborts(lockstep))
        return follow_fetch_abort(lockstep);
    if (trace->exception != EXCEPTION_RESET) {
        adopt_exception(lockstep, TALLY_ABORTS);
        return true;
    }
    known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
    return !trace->next.line || adopt_initial_state(lockstep);
}

static bool start(Lockstep *lockstep)
{
    static const char *const formats[] = {"Tarmac, Fast Models", "Tarmac, halfstep", "Tarmac, ES",
                                          "Tarmac, gem5",        "Tarmac, RTL",      "QEMU log"};
    Check *check = lockstep->check;
    const TraceFacts *facts = &lockstep->reader->facts;
    if (!lockstep->reader->read(lockstep->reader, &lockstep->trace))
        return false;
    lockstep->dialect = facts->dialect;
    check->format = formats[facts->dialect];
    if (!lockstep->trace.next.line && facts->other_cores && check->options->core >= 0)
        return lines_fail(&check->lines, 0,
                          "nothing was compared: it has no instruction of cpu%d, only records of other cores",
                          check->options->core);
    if (!lockstep->trace.next.line)
        return lines_fail(&check->lines, 0, "nothing was compared: it has no %s",
                          facts->dialect == DIALECT_QEMU
                              ? "register dump; record it with -d in_asm,cpu,fpu,nochain"
                              : "instruction");
    if (!check_create_machines(check, *facts->cpu ? facts->cpu : NULL))
        return false;
    lockstep->machine = check->machine;
    lockstep->step = halfstep_last_step(check->machine);
    lockstep->habits.fpsr = lockstep->habits.physical = facts->dialect == DIALECT_HALFSTEP;

    if (!load_program(lockstep) || !adopt_initial_state(lockstep))
        return false;
    if (facts->dialect == DIALECT_QEMU)
        check->caveat = "a QEMU log shows no stores, which are checked only when loaded again, and not the "
                        "last instruction's effect";
    else if (lockstep->is_m_profile)
        check->caveat = "this looks like an M-profile core; its instructions were checked as A-profile T32";
    return !check->options->records_history || halfstep_record_history(check->machine, HISTORY_BYTES) ||
           lines_fail(&check->lines, 0, "%s", halfstep_error(check->machine));
}

void check_lockstep(Check *check, bool is_qemu)
{
    Lockstep *lockstep = calloc(1, sizeof *lockstep);
    TraceReader *reader = is_qemu ? qemu_reader_create(&check->lines)
                                  : tarmac_reader_create(&check->lines, check->options->core);
    if (!lockstep || !reader) {
        lines_fail(&check->lines, 0, "out of memory");
    } else {
        lockstep->check = check;
        lockstep->reader = reader;
        lockstep->decoded = lockstep->decode_cache.entries; /* which describes nothing yet */
        lockstep->ignore = &check->options->ignore;
        bool goes_on = start(lockstep);
        while (goes_on && !lockstep->memory.overflowed && reader->read(reader, &lockstep->trace))
            goes_on = follow_step(lockstep);
        if (lockstep->memory.overflowed)
            lines_fail(&check->lines, check->lines.number,
                       "the trace has touched more memory than the limit of 4 GiB, or than the host has");
        check->tallies[TALLY_OTHER_LINES] += reader->facts.other_lines;
        check->tallies[TALLY_OTHER_CORES] = reader->facts.other_cores;
        known_memory_free(&lockstep->memory);
    }
    free(reader);
    free(lockstep);
}
