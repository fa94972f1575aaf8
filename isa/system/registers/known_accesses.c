#include "isa/system/registers/known_accesses.h"

#include "isa/operation.h"
#include "isa/system/instructions.h"

/* The fields of KnownAccesses.state, which leave room for an encoding. */
enum { STATE_MODE = 20, STATE_NON_SECURE = 25, STATE_GENERATION = 26 };
_Static_assert(ENCODING_SPACE < 1 << STATE_MODE, "an encoding must not reach the state");

static uint8_t index_for(uint32_t encoding)
{
    SystemRegisterId id = find_system_register(encoding);
    /* The registers that are written most come first in their table. */
    return id != SYS_NONE ? id % KNOWN_ACCESSES : KNOWN_ACCESSES - 1 - bits(encoding, 6, 0);
}

void remember_access(Cpu *cpu, const Op *op, bool is_write, const uint64_t *word, uint64_t mask)
{
    KnownAccesses *known = &cpu->known;
    unsigned index = op->index;
    known->keys[is_write][index] = known->state + op->imm;
    known->offsets[is_write][index] = word ? (const char *)word - (const char *)cpu : 0;
    known->masks[is_write][index] = mask;
}

void forget_known_accesses(Cpu *cpu)
{
    cpu->known.state += 1 << STATE_GENERATION;
}

void refresh_known_accesses(Cpu *cpu)
{
    cpu->known.state = (cpu->known.state & ~ones(STATE_GENERATION)) | current_mode(cpu) << STATE_MODE |
                       scr_bit(cpu, SCR_NS) << STATE_NON_SECURE;
}

/* ---- Handlers. Each leaves what is not known to the instruction's own operation. */

INLINE bool access_is_known(const Cpu *cpu, const Op *op, bool is_write)
{
    return LIKELY(cpu->known.keys[is_write][op->index] == cpu->known.state + op->imm);
}

INLINE uint64_t *known_word(Cpu *cpu, const Op *op, bool is_write)
{
    return (uint64_t *)((char *)cpu + cpu->known.offsets[is_write][op->index]);
}

static void run_read(Cpu *cpu, const Op *op)
{
    if (!access_is_known(cpu, op, false))
        return run_unspecialised(cpu, op);
    cpu->regs.x[op->d] = *known_word(cpu, op, false) & cpu->known.masks[false][op->index];
    dispatch(cpu, op + 1);
}

static void run_write(Cpu *cpu, const Op *op)
{
    if (!access_is_known(cpu, op, true))
        return run_unspecialised(cpu, op);
    uint64_t *word = known_word(cpu, op, true);
    *word ^= (*word ^ cpu->regs.x[op->n]) & cpu->known.masks[true][op->index];
    dispatch(cpu, op + 1);
}

static void run_daif_write(Cpu *cpu, const Op *op)
{
    if (UNLIKELY(interrupt_may_be_waiting(cpu)))
        return run_unspecialised(cpu, op);
    run_write(cpu, op);
}

static void run_no_operation(Cpu *cpu, const Op *op)
{
    if (!access_is_known(cpu, op, true))
        return run_unspecialised(cpu, op);
    dispatch(cpu, op + 1);
}

/* It cannot fault if an access of this kind would not. */
INLINE void run_by_address(Cpu *cpu, const Op *op, AccessKind kind)
{
    if (cpu->sys.memory_view & VIEW_REGIME && UNLIKELY(!tlb_holds(cpu, cpu->regs.x[op->n], kind)))
        return run_unspecialised(cpu, op);
    run_no_operation(cpu, op);
}

static void run_clean(Cpu *cpu, const Op *op)
{
    run_by_address(cpu, op, ACCESS_READ);
}

static void run_invalidate(Cpu *cpu, const Op *op)
{
    run_by_address(cpu, op, ACCESS_WRITE);
}

Handler known_access_handler(Op *op, bool is_write)
{
    op->index = index_for(op->imm);
    if (!is_write)
        return op->imm & ENCODING_SPACE && op->d == REG_PC32 ? run_unspecialised : run_read;
    const SystemOperation *operation = find_system_operation(op->imm);
    if (!operation)
        return find_system_register(op->imm) == SYS_DAIF ? run_daif_write : run_write;
    switch (operation->action) {
    case ACTION_NOTHING: return run_no_operation;
    case ACTION_CLEAN: return run_clean;
    case ACTION_INVALIDATE: return run_invalidate;
    default: return run_unspecialised;
    }
}
