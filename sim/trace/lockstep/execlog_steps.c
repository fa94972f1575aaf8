#include "sim/trace/lockstep/execlog_steps.h"

#include "sim/trace/lockstep/accesses.h"
#include "sim/trace/lockstep/omissions.h"
#include "sim/trace/lockstep/register_bits.h"
#include "sim/trace/lockstep/resync.h"
#include "sim/trace/lockstep/unknown_results.h"

static void forget_if_untracked(Lockstep *lockstep, int id)
{
    if (!kind_is_shown(lockstep, kind_of_register(id)) && !find_write(lockstep, id, mode_before(lockstep)))
        set_member(&lockstep->unknown, id, ~(Bits)0, true);
}

void forget_untracked(Lockstep *lockstep, uint32_t general)
{
    for (; general && lockstep->dialect == DIALECT_EXECLOG; general &= general - 1)
        forget_if_untracked(lockstep, __builtin_ctz(general));
}

void complete_execlog_instruction(Lockstep *lockstep)
{
    TraceInstruction *instruction = &lockstep->trace.instruction;
    instruction->isa = lockstep->trace.next.isa = halfstep_isa(lockstep->machine);
    if (instruction->isa != HALFSTEP_T32)
        return;
    uint32_t first =
        instruction->opcode & 0xffff; /* what follows a 16-bit opcode is whatever QEMU had there */
    instruction->size = starts_wide_t32(first) ? 4 : 2;
    instruction->opcode = starts_wide_t32(first) ? first << 16 | instruction->opcode >> 16 : first;
}

/* Where the log goes elsewhere than the simulator, it may have taken an exception. */
static unsigned likely_mode(Lockstep *lockstep)
{
    static const uint8_t modes_by_vector[8] = {
        [1] = MODE_UND, [3] = MODE_ABT, [4] = MODE_ABT, [6] = MODE_IRQ, [7] = MODE_FIQ};
    unsigned mode = mode_now(lockstep);
    const TraceWrite *shown = find_write(lockstep, HALFSTEP_PSTATE, mode);
    HalfstepRegister base;
    if (shown)
        return shown->value & PSTATE_MODE;
    if (mode < PSTATE_AARCH32)
        return mode ? mode | 1 : 5;
    if (!halfstep_find_register(lockstep->machine, "vbar", &base))
        return mode;
    uint64_t vector = (lockstep->trace.next.address - halfstep_get(lockstep->machine, base.id)) / 4;
    return vector < 8 && modes_by_vector[vector] ? modes_by_vector[vector] : mode;
}

static void complete_next(Lockstep *lockstep)
{
    TraceInstruction *next = &lockstep->trace.next;
    HalfstepIsa isa = halfstep_isa(lockstep->machine);
    if (next->line && next->address != halfstep_get(lockstep->machine, HALFSTEP_PC)) {
        next->mode.number = (uint8_t)likely_mode(lockstep);
        const TraceWrite *shown = find_write(lockstep, HALFSTEP_PSTATE, mode_now(lockstep));
        if (isa != HALFSTEP_A64 && shown)
            isa = shown->value & PSTATE_T ? HALFSTEP_T32 : HALFSTEP_A32;
        else if (isa != HALFSTEP_A64 &&
                 !halfstep_code_at(lockstep->check->options->symbols, next->address, &isa))
            isa = next->address % 4 ? HALFSTEP_T32 : lockstep->executed.isa;
    }
    next->isa = isa;
}

/* A system's log has physical addresses. QEMU shows an atomic or exclusive access as it performs it. */
static bool simulator_accesses(const Lockstep *lockstep, const TraceAccess *shown)
{
    const HalfstepStep *step = lockstep->step;
    bool is_either_way =
        step_has_class(lockstep, HALFSTEP_CLASS_ATOMIC) || step_has_class(lockstep, HALFSTEP_CLASS_EXCLUSIVE);
    uint64_t compared = lockstep->uses_mmu && !lockstep->translates ? KNOWN_PAGE_BYTES - 1 : UINT64_MAX;
    for (const HalfstepAccess *own = step->accesses; own < step->accesses + step->access_count; own++)
        if ((is_either_way || own->is_write == shown->is_write) &&
            ((shown->address - own->physical) & compared) < own->size)
            return true;
    return false;
}

static void compare_addresses(Lockstep *lockstep)
{
    enum { WIDEST_ACCESS = 16 };
    TraceStep *trace = &lockstep->trace;
    for (const TraceAccess *shown = trace->accesses; shown < trace->accesses + trace->access_count; shown++) {
        if (simulator_accesses(lockstep, shown)) {
            tally(lockstep, TALLY_ADDRESSES, 1);
            continue;
        }
        if (shown->is_write)
            known_memory_forget(&lockstep->memory, shown->address, WIDEST_ACCESS);
        if (!address_is_ignored(lockstep, shown->address) && !step_aborted(lockstep->step) &&
            !accesses_are_unknown(lockstep))
            add_access_difference(&lockstep->divergence, shown->is_write ? DIFFERENT_STORE : DIFFERENT_LOAD,
                                  shown->line, shown->address,
                                  "the trace accesses it, and halfstep does not");
    }
    trace->access_count = 0;
}

static uint64_t lowest_address(const HalfstepStep *step)
{
    uint64_t lowest = UINT64_MAX;
    for (unsigned i = 0; i < step->access_count; i++)
        lowest = step->accesses[i].address < lowest ? step->accesses[i].address : lowest;
    return lowest;
}

void learn_base_register(Lockstep *lockstep)
{
    const TraceStep *trace = &lockstep->trace;
    const Executed *executed = &lockstep->executed;
    uint32_t unknown = lockstep->unknown.general;
    uint32_t base =
        unknown && !lockstep->uses_mmu ? general_operands(lockstep, HALFSTEP_ROLE_BASE) & unknown : 0;
    if (!base || general_operands(lockstep, HALFSTEP_ROLE_OFFSET) & unknown)
        return;
    /* The trial is with an address that is well aligned, and far from any end. */
    enum { TRIAL_BASE = 0x10000000 };
    int id = __builtin_ctz(base);
    HalfstepMachine *scratch = lockstep->check->scratch;
    core_state_load(&lockstep->before, scratch, executed->isa, executed->address);
    halfstep_set(scratch, id, TRIAL_BASE);
    halfstep_evaluate(scratch, executed->opcode);
    if (!halfstep_last_step(scratch)->access_count)
        return;
    halfstep_set(lockstep->machine, id,
                 trace->accesses->address - (lowest_address(halfstep_last_step(scratch)) - TRIAL_BASE));
    lockstep->before.values[id] = halfstep_get(lockstep->machine, id);
    lockstep->unknown_before.general = lockstep->unknown.general &= ~base;
}

/* For a step that the simulator has not followed. */
static void forget_results(Lockstep *lockstep)
{
    HalfstepOperand operands[HALFSTEP_MAX_OPERANDS];
    for (size_t i = 0, count = list_step_operands(lockstep, operands); i < count; i++) {
        int id = operands[i].reg.id;
        if (operands[i].roles & HALFSTEP_ROLE_WRITE && id >= 0 && (id <= HALFSTEP_SP || is_vector_id(id)))
            forget_if_untracked(lockstep, id);
    }
}

bool complete_execlog_step(Lockstep *lockstep)
{
    const HalfstepStep *step = lockstep->step;
    bool is_astray = step_aborted(step) && goes_straight_on(lockstep) && accesses_are_unknown(lockstep);
    compare_addresses(lockstep);
    if (is_astray) {
        undo_step(lockstep);
        forget_results(lockstep);
        resync_step(lockstep);
        return false;
    }
    complete_next(lockstep);
    if (step->skipped && step->isa != HALFSTEP_A64 && condition_is_unknown(lockstep))
        forget_results(lockstep);
    return true;
}
