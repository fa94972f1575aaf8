#include "sim/trace/lockstep/exceptions.h"

#include "halfstep/system.h"
#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/compare_accesses.h"
#include "sim/trace/lockstep/compare_step.h"
#include "sim/trace/lockstep/qemu_log.h"
#include "sim/trace/lockstep/resync.h"
#include "sim/trace/lockstep/side_effects.h"
#include "sim/trace/lockstep/unknown_results.h"

bool follow_interrupt(Lockstep *lockstep)
{
    tally(lockstep, TALLY_INTERRUPTS, 1);
    HalfstepStop stop =
        halfstep_take_interrupt(lockstep->machine, lockstep->trace.exception == EXCEPTION_FIQ);
    return compare_step(lockstep, stop);
}

/* The trace gives an instruction's results together with those of an exception that comes after it. */
static void finish_before_exception(Lockstep *lockstep, bool doubts_results)
{
    compare_accesses(lockstep);
    resync_stores(lockstep);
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
    bool unmasks =
        lockstep->step->pstate & ~halfstep_get(lockstep->machine, HALFSTEP_PSTATE) & (PSTATE_I | PSTATE_F);
    TraceStep *trace = &lockstep->trace;
    if (unmasks || lockstep->dialect == DIALECT_EXECLOG || results_are_in_dump(lockstep)) {
        finish_before_exception(lockstep, true);
    } else {
        /* A change to the flags alone, or to a register that the handler cannot see, leaves no sign. */
        undo_step(lockstep);
        lockstep->banks_visited &= ~(1u << mode_before(lockstep));
    }
    lockstep->return_is_uncertain = lockstep->unknown.pstate = true;
    trace->instruction.skipped = false;
    return follow_interrupt(lockstep);
}

SELDOM void resync_exception(Lockstep *lockstep, Tally reason)
{
    tally(lockstep, reason, 1);
    resync_step(lockstep);
    lockstep->has_taken_exception = true;
    lockstep->return_is_uncertain |= is_from_qemu(lockstep);
    lockstep->check->trusts_mmu |= reason == TALLY_ABORTS && lockstep->trace.exception != EXCEPTION_SERROR &&
                                   !lockstep->translates && !lockstep->ignore->mmu;
}

SELDOM bool follow_fetch_abort(Lockstep *lockstep)
{
    lockstep->trace.instruction.skipped = false;
    if (bus_may_refuse_fetch(lockstep)) {
        resync_exception(lockstep, TALLY_ABORTS);
        return true;
    }
    if (halfstep_fetch_would_abort(lockstep->machine))
        return compare_step(lockstep, halfstep_step(lockstep->machine));
    report_spurious_exception(lockstep);
    if (!file_divergence(lockstep))
        return false;
    resync_step(lockstep);
    return true;
}

SELDOM bool follow_due_exception(Lockstep *lockstep)
{
    lockstep->trace.instruction.skipped = false;
    return compare_step(lockstep, halfstep_take_due_exception(lockstep->machine));
}

SELDOM bool follow_exception(Lockstep *lockstep, HalfstepStop stop)
{
    const TraceStep *trace = &lockstep->trace;
    const HalfstepStep *step = lockstep->step;
    bool is_interrupt = trace->exception == EXCEPTION_IRQ || trace->exception == EXCEPTION_FIQ;
    if (!is_interrupt && !step->exception && !lockstep->divergence.difference_count &&
        halfstep_exception_is_due(lockstep->machine)) {
        note_side_effects(lockstep);
        finish_before_exception(lockstep, step->general_written && results_are_unknown(lockstep));
        return follow_due_exception(lockstep);
    }
    /* Whether a register or an exception level exists at all is the device's choice. */
    if (!is_interrupt && step->unspecified && trace->next.line &&
        trace->next.address != halfstep_get(lockstep->machine, HALFSTEP_PC)) {
        undo_step(lockstep);
        resync_exception(lockstep, TALLY_UNSPECIFIED);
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
        finish_before_exception(lockstep, step->general_written && results_are_unknown(lockstep));
        return follow_fetch_abort(lockstep);
    }
    if (lockstep->translates && !abort_is_devices_choice(lockstep) && !has_unknown_inputs(lockstep))
        return compare_step(lockstep, stop);
    if (step->access_count || step->exception)
        undo_step(lockstep);
    resync_exception(lockstep, TALLY_ABORTS);
    return true;
}
