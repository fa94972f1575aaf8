#include "sim/trace/lockstep/unknown_results.h"

#include "sim/trace/lockstep/aborts.h"
#include "sim/trace/lockstep/accesses.h"
#include "sim/trace/lockstep/translation.h"

/* ---- System registers */

static bool was_written(const Lockstep *lockstep, unsigned key)
{
    return lockstep->system_written[key / 8] >> key % 8 & 1;
}

/* Reset values are the device's choice. */
static bool reads_unknown_system_register(const Lockstep *lockstep)
{
    SystemRegisterKind kind = system_register_read(lockstep->decoded);
    if (kind == SYSTEM_REGISTER_NONE || lockstep->dialect == DIALECT_HALFSTEP)
        return false;
    if (kind == SYSTEM_REGISTER_PSTATE_VIEW)
        return lockstep->unknown.pstate;
    if (kind >= SYSTEM_REGISTER_EXCEPTION_STATE && lockstep->has_taken_exception)
        return lockstep->return_is_uncertain;
    return !was_written(lockstep, lockstep->decoded->system_key);
}

/* SCR_EL3.RW and HCR_EL2.RW decide whether a return is legal, and their reset values are the device's choice.
 */
static bool return_depends_on_reset_values(const Lockstep *lockstep)
{
    unsigned scr_el3 = aarch64_system_key(3, 6, 1, 1, 0), hcr_el2 = aarch64_system_key(3, 4, 1, 1, 0);
    unsigned level = mode_before(lockstep) >> 2;
    const TraceStep *trace = &lockstep->trace;
    if (lockstep->dialect != DIALECT_QEMU || lockstep->step->isa != HALFSTEP_A64 || level < 2 ||
        (was_written(lockstep, scr_el3) && was_written(lockstep, hcr_el2)))
        return false;
    for (const TraceWrite *write = trace->writes; write < trace->writes + trace->write_count; write++)
        if (strcmp(write->name, "pstate") == 0)
            return write->value & PSTATE_IL;
    return false;
}

bool is_beyond_simulation(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    const DecodedOpcode *decoded = lockstep->decoded;
    bool is_call =
        has_class(decoded, HALFSTEP_CLASS_HYPERVISOR_CALL) || has_class(decoded, HALFSTEP_CLASS_MONITOR_CALL);
    if (!is_call && decoded->system_kind != SYSTEM_REGISTER_IMPLEMENTATION_DEFINED)
        return false;
    if (trace->exception || (trace->next.line && trace->next.address != lockstep->executed.address + 4))
        return false;
    tally(lockstep, is_call ? TALLY_SEMIHOSTING : TALLY_UNSPECIFIED, 1);
    return true;
}

/* ---- Inputs */

bool has_unknown_inputs(const Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    const RegisterSet *unknown = &lockstep->unknown_before;
    if (lockstep->return_is_uncertain && step->isa != HALFSTEP_A64 && /* and so is the SPSR */
        has_class(lockstep->decoded, HALFSTEP_CLASS_SYSTEM_READ) &&
        has_class(lockstep->decoded, HALFSTEP_CLASS_STATUS_REGISTER))
        return true;
    return step->general_read & unknown->general || step->vector_read[0] & unknown->vector[0] ||
           step->vector_read[1] & unknown->vector[1];
}

static bool depends_on_flags(Lockstep *lockstep)
{
    HalfstepMachine *scratch = lockstep->check->scratch;
    CoreState inputs = lockstep->before, first, results;
    for (unsigned flags = 0; flags < 16; flags++) {
        inputs.values[HALFSTEP_PSTATE] = (inputs.values[HALFSTEP_PSTATE] & ~(Bits)PSTATE_NZCV) | flags << 28;
        core_state_load(&inputs, scratch, lockstep->executed.isa, lockstep->executed.address);
        halfstep_evaluate(scratch, lockstep->executed.opcode);
        core_state_read(&results, scratch);
        const HalfstepStep *step = halfstep_last_step(scratch);
        results.values[HALFSTEP_PSTATE] =
            step->wrote_pstate ? results.values[HALFSTEP_PSTATE] : step->skipped;
        if (!flags)
            first = results;
        else if (memcmp(&first, &results, sizeof first) != 0)
            return true;
    }
    return false;
}

/* Why the simulator's loads prove nothing, or TALLY_COUNT. */
static Tally doubt_about_loads(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    for (const HalfstepAccess *load = step->accesses; load < step->accesses + step->access_count; load++) {
        for (uint64_t offset = 0; offset < load->size && !load->is_write; offset++) {
            uint64_t address = load->address + offset;
            unsigned i;
            const TraceAccess *shown = find_in_trace(&lockstep->trace, address, false, &i);
            if (shown && shown->given >> i & 1)
                continue;
            if (address_is_ignored(lockstep, address))
                return TALLY_IGNORED;
            if (!shown && stray_load(lockstep))
                return TALLY_COUNT;
            uint64_t physical = physical_byte(lockstep, load->address, load->physical, offset);
            const KnownPage *page = known_page(&lockstep->memory, physical);
            if (!page->is_ram && is_device_address(physical))
                return TALLY_UNSPECIFIED;
            if (shown || page->knowledge[address % KNOWN_PAGE_BYTES] < BYTE_READ || lockstep->has_translated)
                return TALLY_UNKNOWN_INPUTS;
        }
    }
    return TALLY_COUNT;
}

/* A store-exclusive may fail at any time. */
static bool exclusive_store_failed(const Lockstep *lockstep)
{
    if (!lockstep->step->general_written || !lockstep->step->access_count ||
        !step_has_class(lockstep, HALFSTEP_CLASS_EXCLUSIVE) ||
        !step_has_class(lockstep, HALFSTEP_CLASS_STORE))
        return false;
    for (unsigned i = 0; i < lockstep->trace.access_count; i++)
        if (lockstep->trace.accesses[i].is_write)
            return false;
    return true;
}

static Tally why_results_are_unknown(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    if (step->semihosting)
        return TALLY_SEMIHOSTING;
    if (step->unspecified || reads_unknown_system_register(lockstep) || exclusive_store_failed(lockstep))
        return TALLY_UNSPECIFIED;
    bool enters_or_returns = step->exception || (step->branched && step->wrote_pstate);
    if (enters_or_returns && !step->exception && return_depends_on_reset_values(lockstep))
        return TALLY_UNSPECIFIED;
    if (has_unknown_inputs(lockstep) || (lockstep->return_is_uncertain && enters_or_returns) ||
        (lockstep->unknown_before.pstate && step->size && depends_on_flags(lockstep)))
        return TALLY_UNKNOWN_INPUTS;
    return doubt_about_loads(lockstep);
}

bool results_are_unknown(Lockstep *lockstep)
{
    if (!lockstep->asked_if_unknown) {
        Tally reason = why_results_are_unknown(lockstep);
        lockstep->asked_if_unknown = true;
        lockstep->has_unknown_results = reason != TALLY_COUNT;
        if (lockstep->has_unknown_results)
            tally(lockstep, reason, 1);
    }
    return lockstep->has_unknown_results;
}
