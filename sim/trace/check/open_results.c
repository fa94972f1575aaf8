/* What the architecture leaves open, or a trace leaves unsaid, and is therefore taken from the trace. */
#include "halfstep/system.h"
#include "sim/trace/check/lockstep.h"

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
    enum { SCR_EL3 = 0x7088, HCR_EL2 = 0x6088 };
    const TraceStep *trace = &lockstep->trace;
    if (lockstep->dialect != DIALECT_QEMU || lockstep->step->isa != HALFSTEP_A64 ||
        mode_before(lockstep) < 8 || (was_written(lockstep, SCR_EL3) && was_written(lockstep, HCR_EL2)))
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

/* ---- Semihosting */

static bool recall_word(Lockstep *lockstep, uint64_t address, unsigned size, uint64_t *value)
{
    *value = 0;
    for (unsigned i = 0; i < size; i++) {
        const KnownPage *page = known_page(&lockstep->memory, physical_address(lockstep, address + i));
        if (page->knowledge[(address + i) % KNOWN_PAGE_BYTES] < BYTE_READ)
            return false;
        *value |= (uint64_t)page->bytes[(address + i) % KNOWN_PAGE_BYTES] << 8 * i;
    }
    return true;
}

static void forget_buffer(Lockstep *lockstep, uint64_t address, uint64_t size)
{
    if (size > MAX_FORGOTTEN_BYTES)
        return known_memory_forget(&lockstep->memory, 0, UINT64_MAX);
    for (uint64_t count; size; address += count, size -= count) {
        count = bytes_in_page(address, size);
        known_memory_forget(&lockstep->memory, physical_address(lockstep, address), count);
    }
}

static void forget_semihosting_buffers(Lockstep *lockstep)
{
    enum {
        SYS_READ = 0x06,
        SYS_TMPNAM = 0x0d,
        SYS_GET_CMDLINE = 0x15,
        SYS_HEAPINFO = 0x16,
        SYS_ELAPSED = 0x30
    };
    uint32_t call = (uint32_t)lockstep->before.values[0];
    uint64_t block = (uint64_t)lockstep->before.values[1], buffer = block, size = 8;
    uint64_t width = lockstep->executed.isa == HALFSTEP_A64 ? 8 : 4;
    bool is_known = !lockstep->has_translated && !(lockstep->unknown.general & 2);
    switch (call) {
    case SYS_READ:
    case SYS_TMPNAM:
        is_known = is_known &&
                   recall_word(lockstep, block + (call == SYS_READ ? width : 0), width, &buffer) &&
                   recall_word(lockstep, block + 2 * width, width, &size);
        break;
    case SYS_GET_CMDLINE:
        is_known = is_known && recall_word(lockstep, block, width, &buffer) &&
                   recall_word(lockstep, block + width, width, &size);
        forget_buffer(lockstep, block + width, width);
        break;
    case SYS_HEAPINFO:
        size = 4 * width;
        is_known = is_known && recall_word(lockstep, block, width, &buffer);
        forget_buffer(lockstep, block, size); /* some callers pass the buffer itself */
        break;
    case SYS_ELAPSED: break;
    default: return;
    }
    forget_buffer(lockstep, buffer, is_known ? size : UINT64_MAX);
}

void note_side_effects(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    if (step->semihosting) {
        results_are_open(lockstep);
        forget_semihosting_buffers(lockstep);
        lockstep->unknown.general |= lockstep->dialect == DIALECT_GEM5 && !lockstep->trace.write_count;
    }
    unsigned key = lockstep->decoded->system_key;
    if (step->system_write_count && lockstep->decoded->system_kind != SYSTEM_REGISTER_NONE)
        lockstep->system_written[key / 8] |= 1 << key % 8;
    for (unsigned i = 0; i < step->system_write_count; i++)
        note_translation_control(lockstep, step->system_writes[i]);
    const HalfstepStep *whole = step_without_abort(lockstep);
    for (unsigned i = 0; whole && i < whole->access_count; i++)
        if (whole->accesses[i].is_write)
            forget_buffer(lockstep, whole->accesses[i].address, whole->accesses[i].size);
    lockstep->has_taken_exception |= step->exception != NULL;
    /* An abort of the simulator's own replaces all that an earlier exception saved. */
    if (lockstep->translates && step_aborted(step) && !lockstep->is_open &&
        halfstep_isa(lockstep->machine) == HALFSTEP_A64)
        lockstep->return_is_uncertain = false;
    /* The exception that QEMU took in its place has saved its state elsewhere. */
    if (step->exception && step->unspecified && lockstep->must_adopt && lockstep->dialect == DIALECT_QEMU)
        lockstep->return_is_uncertain = true;
    /* A return to code that still has interrupts masked may only be the end of a nested handler. */
    bool returns = step->branched && step->wrote_pstate && !step->exception;
    if (returns && !(halfstep_get(lockstep->machine, HALFSTEP_PSTATE) & PSTATE_I))
        lockstep->return_is_uncertain = false;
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

static Tally reason_to_be_open(Lockstep *lockstep)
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

bool results_are_open(Lockstep *lockstep)
{
    if (!lockstep->asked_if_open) {
        Tally reason = reason_to_be_open(lockstep);
        lockstep->asked_if_open = true;
        lockstep->is_open = reason != TALLY_COUNT;
        if (lockstep->is_open)
            tally(lockstep, reason, 1);
    }
    return lockstep->is_open;
}

/* ---- Exceptions */

const HalfstepStep *step_without_abort(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    HalfstepMachine *scratch = lockstep->check->scratch;
    if (!lockstep->translates || lockstep->dialect == DIALECT_HALFSTEP || !step->size ||
        halfstep_step_exception(step) != HALFSTEP_EXCEPTION_DATA_ABORT)
        return NULL;
    core_state_load(&lockstep->before, scratch, lockstep->executed.isa, lockstep->executed.address);
    halfstep_evaluate(scratch, lockstep->executed.opcode);
    return halfstep_last_step(scratch)->access_count > 1 ? halfstep_last_step(scratch) : NULL;
}

bool trace_aborts(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    if (trace->exception != EXCEPTION_SYNCHRONOUS)
        return trace->exception != EXCEPTION_NONE;
    for (const TraceWrite *write = trace->writes; write < trace->writes + trace->write_count; write++) {
        unsigned class = write->value >> 26 & 0x3f;
        if (starts_with(write->name, "esr_") || strcmp(write->name, "hsr") == 0)
            return class >= 0x20 && class <= 0x25;
        if (strcmp(write->name, "cpsr") == 0 && (write->value & PSTATE_MODE) == MODE_ABT)
            return true;
    }
    return false;
}

TraceException infer_exception(Lockstep *lockstep)
{
    const TraceInstruction *next = &lockstep->trace.next;
    const HalfstepStep *step = lockstep->step;
    if (!next->line || step->exception || next->address == halfstep_get(lockstep->machine, HALFSTEP_PC))
        return EXCEPTION_NONE;
    uint64_t masks = step->pstate & halfstep_get(lockstep->machine, HALFSTEP_PSTATE);
    unsigned vector; /* numbered as in AArch64: synchronous, IRQ, FIQ */
    if (next->isa == HALFSTEP_A64) {
        char name[] = {'v', 'b', 'a', 'r', '_', 'e', 'l', (char)('0' + next->mode / 4 % 4), '\0'};
        HalfstepRegister base;
        bool has_base = halfstep_find_register(lockstep->machine, name, &base); /* not in AArch32 */
        if (has_base ? (next->address ^ halfstep_get(lockstep->machine, base.id)) & ~UINT64_C(0x780)
                     : (next->address & 0x67f) != 0x600)
            return EXCEPTION_NONE;
        vector = next->address >> 7 & 3;
    } else {
        unsigned offset = next->address & 0x1f;
        if (step->unspecified && next->mode == MODE_UND && offset == 4)
            return EXCEPTION_SYNCHRONOUS;
        vector = next->mode == MODE_IRQ && offset == 0x18                       ? 1
                 : next->mode == MODE_FIQ && offset == 0x1c                     ? 2
                 : next->mode == MODE_ABT && (offset == 0x0c || offset == 0x10) ? 0
                                                                                : 3;
    }
    if (vector == 0 && lockstep->translates && halfstep_fetch_would_abort(lockstep->machine))
        return EXCEPTION_FETCH_ABORT;
    if (vector == 0)
        return step->access_count  ? EXCEPTION_DATA_ABORT
               : step->branched    ? EXCEPTION_FETCH_ABORT
               : step->unspecified ? EXCEPTION_SYNCHRONOUS
                                   : EXCEPTION_NONE;
    bool is_higher =
        next->isa == HALFSTEP_A64 && next->mode / 4 > 1 && next->mode / 4 > (step->pstate >> 2 & 3);
    if (vector == 3 || (!is_higher && masks & (vector == 1 ? PSTATE_I : PSTATE_F)))
        return EXCEPTION_NONE;
    return vector == 1 ? EXCEPTION_IRQ : EXCEPTION_FIQ;
}
