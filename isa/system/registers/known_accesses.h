/* An MRS, MSR or cache operation has many checks to pass, whose outcome seldom changes. Once one has passed
 * them in a block, and has turned out only to move bits, that is remembered until a control changes. */
#pragma once

#include "isa/operation.h"
#include "isa/registers.h"
#include "isa/system/control.h"
#include "isa/system/mmu/tlb.h"

/* Where an access with this encoding is remembered. Its op holds that as `index`. */
uint8_t known_access_index(uint32_t encoding);
/* For an access that has just been made in a block. `word` is null for a cache operation. */
void remember_access(Cpu *cpu, const Op *op, bool is_write, const uint64_t *word, uint64_t mask);
void forget_known_accesses(Cpu *cpu);
/* Follows a change of mode or of security state. */
void refresh_known_accesses(Cpu *cpu);

/* Runs the instruction's own operation. */
void run_unknown_access(Cpu *cpu, const Op *op, bool is_write);

INLINE bool access_is_known(const Cpu *cpu, const Op *op, bool is_write)
{
    return LIKELY(cpu->known.keys[is_write][op->index] == cpu->known.state + op->imm);
}

INLINE uint64_t *known_word(Cpu *cpu, const Op *op, bool is_write)
{
    return (uint64_t *)((char *)cpu + cpu->known.offsets[is_write][op->index]);
}

INLINE void make_unknown_access(Cpu *cpu, const Op *op, bool is_write)
{
    if (IN_STENCIL)
        cpu_exit_to_slow_path(cpu, op);
    run_unknown_access(cpu, op, is_write);
}

/* In blocks, these stand in for move_from_system(), move_to_system() and system_operation(). */

OPERATION void read_known_register(Cpu *cpu, const Op *op, Form f)
{
    if (!access_is_known(cpu, op, false))
        return make_unknown_access(cpu, op, false);
    write_x(cpu, op->d, *known_word(cpu, op, false) & cpu->known.masks[false][op->index], f);
}

OPERATION void write_known_register(Cpu *cpu, const Op *op, Form f, bool is_daif)
{
    if (!access_is_known(cpu, op, true) || (is_daif && UNLIKELY(interrupt_may_be_waiting(cpu))))
        return make_unknown_access(cpu, op, true);
    uint64_t value = read_x(cpu, op->n, f), *word = known_word(cpu, op, true);
    *word ^= (*word ^ value) & cpu->known.masks[true][op->index];
}

/* One `by_address` cannot fault if the access of that kind would not. */
OPERATION void known_cache_operation(Cpu *cpu, const Op *op, Form f, bool by_address, bool needs_write)
{
    if (!access_is_known(cpu, op, true) ||
        (by_address &&
         UNLIKELY(!tlb_holds(cpu, read_x(cpu, op->n, f), needs_write ? ACCESS_WRITE : ACCESS_READ)) &&
         cpu->sys.memory_view & VIEW_REGIME))
        make_unknown_access(cpu, op, true);
}
