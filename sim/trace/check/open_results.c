/* What the architecture leaves open, or a trace leaves unsaid, and is therefore taken from the trace. */
#include "halfstep/system.h"
#include "sim/trace/check/lockstep.h"

/* ---- System registers */

typedef struct SystemAccess {
    bool exists, is_read;
    bool is_devices_own;  /* in the space for IMPLEMENTATION DEFINED registers */
    bool is_set_by_entry; /* to an exception */
    bool is_always_known; /* a view of PSTATE or of the FP controls */
    unsigned key;         /* below SYSTEM_ENCODINGS */
} SystemAccess;

static SystemAccess decode_system_access(const Executed *executed)
{
    uint32_t opcode = executed->opcode;
    if (executed->isa == HALFSTEP_A64) {
        if ((opcode & 0xffd00000) != 0xd5100000)
            return (SystemAccess){0};
        unsigned crn = opcode >> 12 & 15, crm = opcode >> 8 & 15;
        return (SystemAccess){true,
                              opcode >> 21 & 1,
                              (crn & 11) == 11,
                              crn >= 4 && crn <= 6,
                              crn == 4 && crm >= 2,
                              opcode >> 5 & 0x7fff};
    }
    unsigned crn = opcode >> 16 & 15;
    bool is_read = opcode >> 20 & 1;
    if ((opcode & 0x0fe00fff) == 0x0ee00a10) /* VMRS and VMSR */
        return (SystemAccess){true, is_read, false, false, crn == 1, 0xf000 | crn};
    if ((opcode & 0x0f000e10) == 0x0e000e10) /* MRC and MCR */
        return (SystemAccess){true,
                              is_read,
                              crn == 15 || crn == 11,
                              crn == 5 || crn == 6,
                              false,
                              0x8000 | (opcode >> 21 & 7) << 11 | crn << 7 | (opcode & 15) << 3 |
                                  (opcode >> 5 & 7)};
    if ((opcode & 0x0fe00e00) == 0x0c400e00) /* MRRC and MCRR */
        return (SystemAccess){true, is_read, false, false, false, 0xe000 | (opcode & 0xff)};
    return (SystemAccess){0};
}

static bool was_written(const Lockstep *lockstep, unsigned key)
{
    return lockstep->system_written[key / 8] >> key % 8 & 1;
}

/* Reset values are the device's choice. */
static bool reads_unknown_system_register(const Lockstep *lockstep)
{
    SystemAccess access = decode_system_access(&lockstep->executed);
    if (!access.is_read || lockstep->dialect == DIALECT_HALFSTEP)
        return false;
    if (access.is_always_known)
        return lockstep->unknown.pstate;
    if (access.is_set_by_entry && lockstep->has_taken_exception)
        return lockstep->return_is_uncertain;
    return !was_written(lockstep, access.key);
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

static bool calls_firmware(const Executed *executed)
{
    uint32_t opcode = executed->opcode;
    switch (executed->isa) { /* HVC and SMC */
    case HALFSTEP_A64: return (opcode & 0xffe0001e) == 0xd4000002;
    case HALFSTEP_A32: return (opcode & 0x0ff000f0) == 0x01400070 || (opcode & 0x0ffffff0) == 0x01600070;
    default: return (opcode & 0xffe0f000) == 0xf7e08000;
    }
}

bool is_beyond_simulation(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    if (lockstep->executed.isa == HALFSTEP_A64 && lockstep->executed.opcode >> 25 != 0xd4 >> 1)
        return false; /* neither an exception-generating instruction nor a system one */
    bool is_call = calls_firmware(&lockstep->executed);
    if (!is_call && !decode_system_access(&lockstep->executed).is_devices_own)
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
    if (step->system_write_count) {
        SystemAccess access = decode_system_access(&lockstep->executed);
        if (access.exists)
            lockstep->system_written[access.key / 8] |= 1 << access.key % 8;
    }
    for (unsigned i = 0; i < step->system_write_count; i++)
        note_translation_control(lockstep, step->system_writes[i]);
    const HalfstepStep *whole = step_without_abort(lockstep);
    for (unsigned i = 0; whole && i < whole->access_count; i++)
        if (whole->accesses[i].is_write)
            forget_buffer(lockstep, whole->accesses[i].address, whole->accesses[i].size);
    lockstep->has_taken_exception |= step->exception != NULL;
    /* An abort of the simulator's own replaces all that an earlier exception saved. */
    if (lockstep->translates && step->exception && strstr(step->exception, "Abort") && !lockstep->is_open &&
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
    if (lockstep->return_is_uncertain && step->isa != HALFSTEP_A64) { /* and so is the SPSR */
        HalfstepInstruction insn = disassemble_executed(&lockstep->executed, false);
        if (starts_with(insn.text, "srs") || starts_with(insn.text, "mrs"))
            return true;
    }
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
    if (!lockstep->step->general_written || !lockstep->step->access_count)
        return false;
    HalfstepInstruction insn = disassemble_executed(&lockstep->executed, false);
    const char *text = insn.text;
    if (!starts_with(text, "stx") && !starts_with(text, "stlx") && !starts_with(text, "strex") &&
        !starts_with(text, "stlex"))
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
    if (!lockstep->translates || lockstep->dialect == DIALECT_HALFSTEP || !step->size || !step->exception ||
        strcmp(step->exception, "DataAbort") != 0)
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
