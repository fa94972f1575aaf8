#include "sim/trace/lockstep/exceptions.h"

#include "halfstep/system.h"
#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/compare_accesses.h"
#include "sim/trace/lockstep/compare_step.h"
#include "sim/trace/lockstep/qemu_log.h"
#include "sim/trace/lockstep/resync.h"
#include "sim/trace/lockstep/side_effects.h"
#include "sim/trace/lockstep/unknown_results.h"

/* For an interrupt that the simulator has just taken. A mask does not hold back one for a higher level,
 * unless that is EL1. */
static bool compare_interrupt(Lockstep *lockstep, uint32_t mask, HalfstepStop stop)
{
    unsigned from = exception_level(mode_before(lockstep)), to = exception_level(mode_now(lockstep));
    if (signs_off(lockstep) && lockstep->knows_controls && lockstep->step->pstate & mask &&
        (to == 1 || to == from))
        divergence_add_note(&lockstep->divergence, DIFFERENT_EXECUTION,
                            lockstep->trace.exception_line ? lockstep->trace.exception_line
                                                           : lockstep->trace.next.line,
                            "exception", "the trace takes an interrupt that PSTATE masks");
    return compare_step(lockstep, stop);
}

/* The bus decides whether there is one, and its syndrome. Where it leads is the processor's doing. */
static bool take_external_abort(Lockstep *lockstep, HalfstepException exception)
{
    tally(lockstep, TALLY_ABORTS, 1);
    lockstep->must_resync = lockstep->syndrome_is_open = true;
    resync_stores(lockstep);
    lockstep->trace.access_count = 0;
    lockstep->trace.instruction.skipped = false;
    const HalfstepStep *step = lockstep->step;
    HalfstepAccess refused = step->access_count ? *step->accesses : (HalfstepAccess){0};
    HalfstepStop stop = halfstep_take_external_abort(
        lockstep->machine, &(HalfstepExternalAbort){sizeof(HalfstepExternalAbort), exception, refused.address,
                                                    refused.is_write});
    bool goes_on = compare_interrupt(lockstep, exception == HALFSTEP_EXCEPTION_SERROR ? PSTATE_A : 0, stop);
    lockstep->return_is_uncertain |= is_from_qemu(lockstep);
    note_unseen_fault_report(lockstep);
    return goes_on;
}

/* An exception that is taken from Monitor mode does this, and traces do not record it. */
static void clear_scr_ns(Lockstep *lockstep)
{
    HalfstepRegister scr;
    if (halfstep_find_register(lockstep->machine, "scr", &scr))
        halfstep_set(lockstep->machine, scr.id, halfstep_get(lockstep->machine, scr.id) & ~UINT64_C(1));
}

/* Takes the exception and its effects from the trace, and counts it under `reason`. */
SELDOM static bool resync_exception(Lockstep *lockstep, Tally reason)
{
    tally_doubt(lockstep, reason,
                lockstep->trace.exception_line ? lockstep->trace.exception_line : lockstep->executed.line,
                "");
    if (mode_now(lockstep) == MODE_MON)
        clear_scr_ns(lockstep);
    resync_step(lockstep);
    note_unseen_fault_report(lockstep);
    lockstep->has_taken_exception = true;
    lockstep->return_is_uncertain |= is_from_qemu(lockstep);
    lockstep->check->trusts_mmu |= reason == TALLY_ABORTS && lockstep->trace.exception != EXCEPTION_SERROR &&
                                   !lockstep->translates && !lockstep->ignore->mmu;
    return true;
}

/* Where it leads may depend on reset values, so only a sign-off insists on that. */
static bool follow_external_abort(Lockstep *lockstep, HalfstepException exception)
{
    return signs_off(lockstep) ? take_external_abort(lockstep, exception)
                               : resync_exception(lockstep, TALLY_ABORTS);
}

SELDOM static bool follow_due_exception(Lockstep *lockstep)
{
    lockstep->trace.instruction.skipped = false;
    return compare_step(lockstep, halfstep_take_due_exception(lockstep->machine));
}

bool trace_is_interrupted(const Lockstep *lockstep)
{
    TraceException exception = lockstep->trace.exception;
    return exception == EXCEPTION_IRQ || exception == EXCEPTION_FIQ || exception == EXCEPTION_SERROR;
}

bool follow_interrupt(Lockstep *lockstep)
{
    if (lockstep->trace.exception == EXCEPTION_SERROR)
        return halfstep_due_exception(lockstep->machine) == HALFSTEP_EXCEPTION_SERROR
                   ? follow_due_exception(lockstep)
                   : follow_external_abort(lockstep, HALFSTEP_EXCEPTION_SERROR);
    bool is_fiq = lockstep->trace.exception == EXCEPTION_FIQ;
    tally(lockstep, TALLY_INTERRUPTS, 1);
    return compare_interrupt(lockstep, is_fiq ? PSTATE_F : PSTATE_I,
                             halfstep_take_interrupt(lockstep->machine, is_fiq));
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

/* The trace aborts where it would have fetched an instruction. */
SELDOM static bool follow_fetch_abort(Lockstep *lockstep)
{
    lockstep->trace.instruction.skipped = false;
    if (bus_may_refuse_fetch(lockstep))
        return follow_external_abort(lockstep, HALFSTEP_EXCEPTION_PREFETCH_ABORT);
    if (halfstep_fetch_would_abort(lockstep->machine))
        return compare_step(lockstep, halfstep_step(lockstep->machine));
    report_spurious_exception(lockstep);
    if (!file_divergence(lockstep))
        return false;
    resync_step(lockstep);
    return true;
}

/* The simulator has memory where the device may have none, and a fetch that fails meets no breakpoint. */
static bool exception_is_due(Lockstep *lockstep)
{
    HalfstepException due = halfstep_due_exception(lockstep->machine);
    bool needs_fetch =
        due == HALFSTEP_EXCEPTION_HARDWARE_BREAKPOINT || due == HALFSTEP_EXCEPTION_VECTOR_CATCH;
    return due && !(needs_fetch && trace_reports_fault(lockstep));
}

SELDOM bool follow_lone_exception(Lockstep *lockstep)
{
    if (exception_is_due(lockstep))
        return follow_due_exception(lockstep);
    if (!lockstep->translates)
        return resync_exception(lockstep, TALLY_ABORTS);
    return trace_aborts(lockstep) ? follow_fetch_abort(lockstep)
                                  : resync_exception(lockstep, TALLY_UNPREDICTED);
}

SELDOM bool follow_exception(Lockstep *lockstep, HalfstepStop stop)
{
    const TraceStep *trace = &lockstep->trace;
    const HalfstepStep *step = lockstep->step;
    bool is_interrupt = trace_is_interrupted(lockstep);
    if (!is_interrupt && !step->exception && !lockstep->divergence.difference_count &&
        exception_is_due(lockstep)) {
        note_side_effects(lockstep);
        finish_before_exception(lockstep, step->general_written && results_are_unknown(lockstep));
        return follow_due_exception(lockstep);
    }
    /* Whether a register or an exception level exists at all is the device's choice. */
    if (!is_interrupt && step->unspecified && trace->next.line &&
        trace->next.address != halfstep_get(lockstep->machine, HALFSTEP_PC)) {
        undo_system_writes(lockstep);
        undo_step(lockstep);
        return resync_exception(lockstep, TALLY_UNPREDICTED);
    }
    if (lockstep->divergence.difference_count || (step->exception && !lockstep->translates))
        return compare_step(lockstep, stop);
    if (is_interrupt)
        return follow_unannounced_interrupt(lockstep);
    if (!trace_aborts(lockstep))
        return compare_step(lockstep, stop);
    if (lockstep->translates && !step->exception && trace->exception != EXCEPTION_DATA_ABORT &&
        (halfstep_fetch_would_abort(lockstep->machine) ||
         (step->branched && bus_may_refuse_fetch(lockstep)))) {
        note_side_effects(lockstep);
        finish_before_exception(lockstep, step->general_written && results_are_unknown(lockstep));
        return follow_fetch_abort(lockstep);
    }
    bool is_external = lockstep->translates && abort_is_devices_choice(lockstep);
    if (lockstep->translates && !is_external &&
        !(has_unknown_inputs(lockstep) && results_are_unknown(lockstep)))
        return compare_step(lockstep, stop);
    bool is_data_abort =
        step->access_count || step->exception || step_has_class(lockstep, HALFSTEP_CLASS_SYSTEM_OPERATION);
    if (is_data_abort)
        undo_step(lockstep);
    if (!is_external)
        return resync_exception(lockstep, TALLY_ABORTS);
    return follow_external_abort(lockstep, is_data_abort ? HALFSTEP_EXCEPTION_DATA_ABORT
                                                         : HALFSTEP_EXCEPTION_PREFETCH_ABORT);
}
