#include "sim/trace/lockstep/excuses.h"

#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/omissions.h"
#include "sim/trace/lockstep/qemu_log.h"
#include "sim/trace/lockstep/register_bits.h"
#include "sim/trace/lockstep/unknown_results.h"

static bool is_banked_name(const char *name)
{
    return name &&
           (starts_with(name, "sp_") || starts_with(name, "lr_") || (*name == 'r' && is_digit(name[1])));
}

/* A load of several registers that aborts leaves them UNKNOWN, but for those that give its address. */
static bool is_spoiled_by_abort(Lockstep *lockstep, int id)
{
    const HalfstepStep *whole = step_without_abort(lockstep);
    if (whole && id <= HALFSTEP_SP)
        return (whole->general_written & ~whole->general_read) >> id & 1;
    return whole && is_vector_id(id) && vector_words(whole->vector_written, id);
}

/* A record of a system register that the step does not write. That may be the device's own affair, such as a
 * timer's status, or a syndrome register that an exception leaves UNKNOWN. */
static bool may_change_by_itself(Lockstep *lockstep, int id, bool is_unknown, unsigned mode)
{
    if (lockstep->dialect == DIALECT_HALFSTEP ||
        (mode != mode_before(lockstep) && is_banked_name(halfstep_register_name(lockstep->machine, id))))
        return false;
    if (value_is_open(lockstep, id) || (lockstep->step->exception && is_fault_register(lockstep, id)))
        return true;
    return is_unknown ? system_state(lockstep, id)->knowledge != VALUE_KNOWN : !signs_off(lockstep);
}

/* The bits that were unknown before the step, and that it has not replaced. */
static Bits bits_still_unknown(Lockstep *lockstep, int id)
{
    Bits written = written_bits(lockstep->step, id);
    if (id < HALFSTEP_SYSTEM)
        return unknown_bits(lockstep, id) & ~(is_status_id(id) ? 0 : written);
    const char *name = halfstep_register_name(lockstep->machine, id);
    if (!written || !lockstep->step->exception || !name || !starts_with(name, "spsr"))
        return 0;
    return (lockstep->unknown_before.pstate ? PSTATE_APSR : 0) | lockstep->unknown_apsr;
}

/* One unknown bit makes a whole digit X. */
static Bits whole_digits(Bits bits)
{
    const Bits lowest = ~(Bits)0 / 15;
    return ((bits | bits >> 1 | bits >> 2 | bits >> 3) & lowest) * 15;
}

Bits unknown_from_before(Lockstep *lockstep, int id, Bits unknown)
{
    return unknown & whole_digits(bits_still_unknown(lockstep, id));
}

/* A trace with no initial state may first show that FPSR or FPCR is X when the program reads it. */
static void note_unknown_reset_value(Lockstep *lockstep)
{
    int source = system_register_read(lockstep->decoded) ? lockstep->decoded->system_id : NO_REGISTER;
    if (is_status_id(source) && source != HALFSTEP_PSTATE && !lockstep->knows_fpscr &&
        !kind_is_shown(lockstep, kind_of_register(source)))
        lockstep->unknown_fpscr |= fpscr_part(source);
}

/* A load that reads an X gives an X, and so does not excuse a wrong value in the rest of its result. */
static bool is_beside_loaded_x(const Lockstep *lockstep, Bits wrong, Bits unknown)
{
    const TraceStep *trace = &lockstep->trace;
    const Bits low_digits = ~(Bits)0 / 255 * 15;
    Bits unknown_bytes = unknown | (unknown & low_digits) << 4 | (unknown >> 4 & low_digits);
    for (const TraceAccess *load = trace->accesses; load < trace->accesses + trace->access_count; load++)
        if (!load->is_write && load->unknown)
            return signs_off(lockstep) && wrong & ~unknown_bytes;
    return false;
}

/* Whether producers log this register at such a step, though the step does not write it. */
static bool is_logged_unwritten(const Lockstep *lockstep, int id, unsigned mode)
{
    unsigned before = mode_before(lockstep);
    bool is_of_new_bank =
        id <= HALFSTEP_SP && id >= (mode & PSTATE_AARCH32 ? 8 : HALFSTEP_SP) && mode != before;
    bool is_dump = lockstep->dialect == DIALECT_QEMU || /* an execlog may start with one */
                   (lockstep->dialect == DIALECT_EXECLOG && lockstep->recent_count == 1);
    return is_dump || is_of_new_bank || (mode ^ before) & PSTATE_AARCH32 ||
           (lockstep->step->semihosting && id == HALFSTEP_X0);
}

bool is_excused(Lockstep *lockstep, const TraceWrite *write, int id, Bits wrong, Bits unknown, unsigned mode)
{
    const HalfstepStep *step = lockstep->step;
    Bits written = written_bits(step, id);
    if (!written && is_spoiled_by_abort(lockstep, id)) {
        tally(lockstep, TALLY_SPOILED, 1);
        return true;
    }
    Bits reported = is_status_id(id) ? lockstep->unheld[id - HALFSTEP_PSTATE] : 0;
    Bits ignored = ignored_bits(lockstep, id, mode) | qemu_quirks(lockstep, id, write->value) | reported;
    if (!(wrong &= ~(ignored | (unknown & whole_digits(ignored))))) {
        tally(lockstep, TALLY_IGNORED, 1);
        return true;
    }
    if (reads_abort_on_walk(lockstep, id, wrong)) {
        tally(lockstep, TALLY_ABORTS, 1);
        return true;
    }
    if (unknown)
        note_unknown_reset_value(lockstep);
    if (!(wrong &= ~(bits_still_unknown(lockstep, id) | unknown_from_before(lockstep, id, unknown)))) {
        /* The record may repeat what the register held all along, or be of a write that should not be. */
        if (!written && !unknown && !is_logged_unwritten(lockstep, id, mode))
            tally_doubt(lockstep, TALLY_UNKNOWN_INPUTS, write->line, write->name);
        return true;
    }
    if (id >= HALFSTEP_SYSTEM && !written && may_change_by_itself(lockstep, id, unknown, mode)) {
        tally(lockstep, TALLY_UNSPECIFIED, 1);
        return true;
    }
    bool may_be_result = !(wrong & ~written) || (step->skipped && condition_is_unknown(lockstep)) ||
                         (step->semihosting && id == HALFSTEP_X0);
    if (!may_be_result || is_beside_loaded_x(lockstep, wrong, unknown))
        return false;
    /* The step counts as unspecified, but what it writes to a timer's control register is not. */
    if (id >= HALFSTEP_SYSTEM && is_timer_control(lockstep, id) && !has_unknown_inputs(lockstep))
        return false;
    return result_is_unknown(lockstep, id);
}
