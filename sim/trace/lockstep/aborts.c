#include "sim/trace/lockstep/aborts.h"

#include "halfstep/system.h"
#include "sim/trace/lockstep/accesses.h"
#include "sim/trace/lockstep/translation.h"

typedef enum Cause {
    CAUSE_UNTOLD,
    CAUSE_PROCESSOR,
    CAUSE_DEBUG,
    CAUSE_ALIGNMENT,
    CAUSE_BUS,
    CAUSE_BUS_ON_WALK
} Cause;

static Cause long_cause(unsigned status)
{
    if (status < 0x10 || status == 0x3d || status == 0x3e)
        return CAUSE_PROCESSOR;
    if (status == 0x22)
        return CAUSE_DEBUG;
    return status == 0x21 ? CAUSE_ALIGNMENT : (status & 0x34) == 0x14 ? CAUSE_BUS_ON_WALK : CAUSE_BUS;
}

static Cause short_cause(unsigned status)
{
    enum { OF_THE_MMU = 1 << 3 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 9 | 1 << 11 | 1 << 13 | 1 << 15 };
    if ((uint32_t)OF_THE_MMU >> status & 1)
        return CAUSE_PROCESSOR;
    if (status == 2)
        return CAUSE_DEBUG;
    return status == 1 ? CAUSE_ALIGNMENT : (status & 0xd) == 0xc ? CAUSE_BUS_ON_WALK : CAUSE_BUS;
}

static bool writes_syndrome(const TraceWrite *write)
{
    return starts_with(write->name, "esr_") || strcmp(write->name, "hsr") == 0;
}

/* By the syndrome that the trace gives. */
static Cause cause_of_abort(const TraceStep *trace)
{
    enum { LONG_FORMAT = 1 << 9 };
    for (const TraceWrite *write = trace->writes; write < trace->writes + trace->write_count; write++) {
        uint32_t value = (uint32_t)write->value;
        if (writes_syndrome(write))
            return (value >> 26 & 0x3a) == 0x20 ? long_cause(value & 0x3f)
                   : value >> 30 == 3           ? CAUSE_DEBUG
                                                : CAUSE_PROCESSOR;
        if (starts_with(write->name, "dfsr") || starts_with(write->name, "ifsr"))
            return value & LONG_FORMAT ? long_cause(value & 0x3f)
                                       : short_cause((value >> 6 & 16) | (value & 15));
    }
    return CAUSE_UNTOLD;
}

bool trace_aborts(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    if (trace->exception != EXCEPTION_SYNCHRONOUS)
        return trace->exception != EXCEPTION_NONE;
    for (const TraceWrite *write = trace->writes; write < trace->writes + trace->write_count; write++) {
        unsigned class = write->value >> 26 & 0x3f;
        if (writes_syndrome(write))
            return class >= 0x20 && class <= 0x25;
        if (strcmp(write->name, "cpsr") == 0 && (write->value & PSTATE_MODE) == MODE_ABT)
            return true;
    }
    return false;
}

bool trace_reports_fault(Lockstep *lockstep)
{
    Cause cause = cause_of_abort(&lockstep->trace);
    return trace_aborts(lockstep) && cause != CAUSE_UNTOLD && cause != CAUSE_DEBUG;
}

/* The device's memory map is not known, except where the program lies or an access has succeeded. */
static bool may_be_absent(Lockstep *lockstep, uint64_t address, uint64_t physical)
{
    const KnownPage *page = known_page(&lockstep->memory, physical);
    return address_is_ignored(lockstep, address) ||
           (!page->is_ram &&
            (is_device_address(physical) || page->knowledge[physical % KNOWN_PAGE_BYTES] == BYTE_UNSEEN));
}

bool bus_may_refuse_fetch(Lockstep *lockstep)
{
    Cause cause = cause_of_abort(&lockstep->trace);
    uint64_t pc = halfstep_get(lockstep->machine, HALFSTEP_PC);
    if (halfstep_fetch_would_abort(lockstep->machine))
        return cause == CAUSE_BUS_ON_WALK;
    return (cause == CAUSE_UNTOLD || cause == CAUSE_BUS) &&
           may_be_absent(lockstep, pc, physical_address(lockstep, pc));
}

/* Hardware faults on these in Device memory, where the simulator lets them pass. */
static bool needs_normal_memory(const Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    unsigned size = 0;
    for (unsigned i = 0; i < step->access_count; i++)
        size += step->accesses[i].size;
    return is_dc_zva(lockstep->decoded) || (size && step->accesses->address % (size & -size));
}

bool abort_is_devices_choice(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    Cause cause = cause_of_abort(&lockstep->trace);
    if (step->exception) /* a table that is not there reads as invalid */
        return cause == CAUSE_BUS_ON_WALK && step_aborted(step);
    if (cause == CAUSE_BUS_ON_WALK && has_class(lockstep->decoded, HALFSTEP_CLASS_SYSTEM_OPERATION))
        return true; /* of which AT would have told only PAR */
    if (cause == CAUSE_ALIGNMENT)
        return lockstep->dialect != DIALECT_HALFSTEP && needs_normal_memory(lockstep);
    for (unsigned i = 0; i < step->access_count && (cause == CAUSE_UNTOLD || cause == CAUSE_BUS); i++)
        if (may_be_absent(lockstep, step->accesses[i].address, step->accesses[i].physical))
            return true;
    return lockstep->trace.exception != EXCEPTION_DATA_ABORT && bus_may_refuse_fetch(lockstep);
}

/* Whether SCR.NS is set, which gives Monitor mode the Non-secure copies of banked registers. */
static bool reaches_non_secure_bank(const Lockstep *lockstep)
{
    HalfstepRegister scr;
    return halfstep_find_register(lockstep->machine, "scr", &scr) &&
           halfstep_get(lockstep->machine, scr.id) & 1;
}

void note_unseen_fault_report(Lockstep *lockstep)
{
    if (mode_now(lockstep) != MODE_MON || !reaches_non_secure_bank(lockstep))
        return;
    static const char *const names[] = {"dfsr", "dfar", "ifsr", "ifar"};
    HalfstepRegister report;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (halfstep_find_register(lockstep->machine, names[i], &report))
            system_state(lockstep, report.id)->secure_copy_is_unknown = true;
}

void note_write_to_bank(Lockstep *lockstep, int id)
{
    SystemRegisterState *state = system_state(lockstep, id);
    state->secure_copy_is_unknown = state->secure_copy_is_unknown && reaches_non_secure_bank(lockstep);
}

bool holds_unseen_fault_report(Lockstep *lockstep, int id)
{
    return id >= HALFSTEP_SYSTEM && system_state(lockstep, id)->secure_copy_is_unknown &&
           !reaches_non_secure_bank(lockstep);
}

const HalfstepStep *step_without_abort(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    HalfstepMachine *scratch = lockstep->check->scratch;
    HalfstepException taken = halfstep_step_exception(step);
    if (lockstep->dialect == DIALECT_HALFSTEP || !step->size ||
        (taken != HALFSTEP_EXCEPTION_WATCHPOINT &&
         (taken != HALFSTEP_EXCEPTION_DATA_ABORT || !lockstep->translates)))
        return NULL;
    core_state_load(&lockstep->before, scratch, lockstep->executed.isa, lockstep->executed.address);
    halfstep_evaluate(scratch, lockstep->executed.opcode);
    return halfstep_last_step(scratch)->access_count > 1 ? halfstep_last_step(scratch) : NULL;
}
