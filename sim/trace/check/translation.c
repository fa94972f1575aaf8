/* The MMU in a check. The simulator translates if it can know the tables, which it does when it has followed
 * the program from its entry point. Its memory is then physical, and only the bus's aborts are left open. */
#include <inttypes.h>

#include "halfstep/system.h"
#include "sim/trace/check/lockstep.h"

/* ---- Whether to translate */

static void set_translation(Lockstep *lockstep, const char *why_not)
{
    lockstep->why_untranslated = why_not;
    lockstep->translates = lockstep->check->options->program && !why_not && !lockstep->ignore->mmu;
    halfstep_set_translation(lockstep->machine, lockstep->translates);
}

static void explain_lack_of_translation(Lockstep *lockstep)
{
    if (lockstep->uses_mmu && lockstep->check->options->program && !lockstep->ignore->mmu)
        lockstep->check->why_untranslated = lockstep->why_untranslated;
}

void stop_translating(Lockstep *lockstep, const char *why)
{
    if (!lockstep->translates)
        return;
    set_translation(lockstep, why);
    explain_lack_of_translation(lockstep);
    lockstep->has_translated |= lockstep->uses_mmu; /* so memory is no longer where the simulator looks */
}

void note_translation_control(Lockstep *lockstep, int id)
{
    enum { SCTLR_M = 1, HCR_VM = 1, HCR_DC = 1 << 12 };
    const char *name = halfstep_register_name(lockstep->machine, id);
    if (!name)
        return;
    if (starts_with(name, "sctlr") || strcmp(name, "hsctlr") == 0)
        lockstep->uses_mmu |= halfstep_get(lockstep->machine, id) & SCTLR_M;
    if ((strcmp(name, "hcr_el2") == 0 || strcmp(name, "hcr") == 0) &&
        halfstep_get(lockstep->machine, id) & (HCR_VM | HCR_DC)) {
        lockstep->uses_mmu = true;
        stop_translating(lockstep, "the trace turns on stage 2 translation");
    }
    explain_lack_of_translation(lockstep);
}

void start_translating(Lockstep *lockstep)
{
    bool is_from_entry = lockstep->trace.next.address == lockstep->entry;
    lockstep->uses_mmu = false;
    set_translation(lockstep, is_from_entry ? NULL : "the trace does not start at the program's entry point");
    for (int id = HALFSTEP_SYSTEM; id < halfstep_register_limit(); id++)
        note_translation_control(lockstep, id);
    if (lockstep->uses_mmu)
        stop_translating(lockstep, "the MMU is already on where the trace starts");
}

/* ---- Physical addresses */

uint64_t physical_address(Lockstep *lockstep, uint64_t address)
{
    uint64_t physical;
    return lockstep->translates && halfstep_translate(lockstep->machine, address, &physical) ? physical
                                                                                             : address;
}

/* Gives a record our physical address. False if it has none, so that the simulator is about to abort. */
static bool locate(Lockstep *lockstep, DifferenceKind kind, uint64_t line, uint64_t address,
                   uint64_t *physical, bool is_always_shown)
{
    uint64_t ours;
    if (!halfstep_translate(lockstep->machine, address, &ours))
        return false;
    if (is_always_shown || *physical != address) {
        tally(lockstep, TALLY_PHYSICAL_ADDRESSES, lockstep->uses_mmu);
        if (*physical != ours) {
            Difference *difference = divergence_add(&lockstep->divergence, kind, line);
            snprintf(difference->what, sizeof difference->what, "physical address of 0x%" PRIx64, address);
            difference->expected = *physical;
            difference->actual = ours;
            difference->size = 8;
        }
    }
    *physical = ours;
    return true;
}

void locate_instruction(Lockstep *lockstep)
{
    TraceInstruction *instruction = &lockstep->trace.instruction;
    locate(lockstep, DIFFERENT_PC, instruction->line, instruction->address, &instruction->physical, false);
}

void locate_accesses(Lockstep *lockstep)
{
    TraceStep *trace = &lockstep->trace;
    for (TraceAccess *access = trace->accesses; access < trace->accesses + trace->access_count; access++) {
        if (!access->accessed)
            continue;
        lockstep->habits.physical |= access->physical != access->address;
        if (!locate(lockstep, access->is_write ? DIFFERENT_STORE : DIFFERENT_LOAD, access->line,
                    access->address, &access->physical, lockstep->habits.physical))
            access->given = 0;
    }
}

/* ---- Aborts */

typedef enum Cause { CAUSE_UNTOLD, CAUSE_PROCESSOR, CAUSE_ALIGNMENT, CAUSE_BUS, CAUSE_BUS_ON_WALK } Cause;

static Cause long_cause(unsigned status)
{
    if (status < 0x10 || status == 0x3d || status == 0x3e)
        return CAUSE_PROCESSOR;
    return status == 0x21 ? CAUSE_ALIGNMENT : (status & 0x34) == 0x14 ? CAUSE_BUS_ON_WALK : CAUSE_BUS;
}

static Cause short_cause(unsigned status)
{
    enum { OF_THE_MMU = 1 << 3 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 9 | 1 << 11 | 1 << 13 | 1 << 15 };
    if ((uint32_t)OF_THE_MMU >> status & 1)
        return CAUSE_PROCESSOR;
    return status == 1 ? CAUSE_ALIGNMENT : (status & 0xd) == 0xc ? CAUSE_BUS_ON_WALK : CAUSE_BUS;
}

/* By the syndrome that the trace gives. */
static Cause cause_of_abort(const TraceStep *trace)
{
    enum { LONG_FORMAT = 1 << 9 };
    for (const TraceWrite *write = trace->writes; write < trace->writes + trace->write_count; write++) {
        uint32_t value = (uint32_t)write->value;
        if (starts_with(write->name, "esr_") || strcmp(write->name, "hsr") == 0)
            return (value >> 26 & 0x3a) == 0x20 ? long_cause(value & 0x3f) : CAUSE_PROCESSOR;
        if (starts_with(write->name, "dfsr") || starts_with(write->name, "ifsr"))
            return value & LONG_FORMAT ? long_cause(value & 0x3f)
                                       : short_cause((value >> 6 & 16) | (value & 15));
    }
    return CAUSE_UNTOLD;
}

/* The device's memory map is not known, except where the program lies or an access has succeeded. */
static bool may_be_absent(Lockstep *lockstep, uint64_t address, uint64_t physical)
{
    const KnownPage *page = known_page(&lockstep->memory, physical);
    return in_ranges(&lockstep->ignore->data, address) ||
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

bool abort_is_left_open(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    Cause cause = cause_of_abort(&lockstep->trace);
    if (step->exception) /* a table that is not there reads as invalid */
        return cause == CAUSE_BUS_ON_WALK && step_aborted(step);
    if (cause == CAUSE_ALIGNMENT)
        return lockstep->dialect != DIALECT_HALFSTEP && needs_normal_memory(lockstep);
    for (unsigned i = 0; i < step->access_count && (cause == CAUSE_UNTOLD || cause == CAUSE_BUS); i++)
        if (may_be_absent(lockstep, step->accesses[i].address, step->accesses[i].physical))
            return true;
    return lockstep->trace.exception != EXCEPTION_DATA_ABORT && bus_may_refuse_fetch(lockstep);
}
