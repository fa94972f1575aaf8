#include "sim/trace/lockstep/lockstep.h"

#include <inttypes.h>
#include <stdlib.h>

#include "halfstep/debug.h"
#include "halfstep/system.h"
#include "sim/frontend/instructions.h"
#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/compare_loads.h"
#include "sim/trace/lockstep/compare_opcode.h"
#include "sim/trace/lockstep/compare_step.h"
#include "sim/trace/lockstep/exceptions.h"
#include "sim/trace/lockstep/qemu_log.h"
#include "sim/trace/lockstep/resync.h"
#include "sim/trace/lockstep/start.h"
#include "sim/trace/lockstep/translation.h"
#include "sim/trace/lockstep/unknown_results.h"

enum { HISTORY_BYTES = 256 << 20 };

static HalfstepStop execute(Lockstep *lockstep)
{
    Check *check = lockstep->check;
    if (!check->options->records_history)
        return lockstep->translates ? halfstep_step(lockstep->machine)
                                    : halfstep_evaluate(lockstep->machine, lockstep->executed.opcode);
    /* History is replayed from memory, so the code must be there. */
    HalfstepInstruction there = {.isa = lockstep->executed.isa, .address = lockstep->executed.address};
    if (!halfstep_fetch(lockstep->machine, &there) || there.opcode != lockstep->executed.opcode)
        place_opcode(lockstep->machine, there.isa, there.address, lockstep->executed.opcode);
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
        resync_step(lockstep);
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
    lockstep->must_resync = lockstep->asked_if_unknown = lockstep->has_unknown_results = false;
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
        return follow_interrupt(lockstep);
    if (trace->exception != EXCEPTION_RESET && halfstep_exception_is_due(lockstep->machine))
        return follow_due_exception(lockstep);
    if (lockstep->translates && trace->exception != EXCEPTION_RESET && trace->exception != EXCEPTION_SERROR &&
        trace_aborts(lockstep))
        return follow_fetch_abort(lockstep);
    if (trace->exception != EXCEPTION_RESET) {
        resync_exception(lockstep, TALLY_ABORTS);
        return true;
    }
    known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
    return !trace->next.line || take_initial_state(lockstep);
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
    lockstep->traits.fpsr = lockstep->traits.physical = facts->dialect == DIALECT_HALFSTEP;

    if (!load_program(lockstep) || !take_initial_state(lockstep))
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
