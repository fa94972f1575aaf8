/* The processor's side of a GICv3's system registers: who may reach them. The board holds their state. */
#pragma once

#include "isa/board.h"
#include "isa/system/exceptions/traps.h"

/* For a register that is not a view. */
INLINE bool is_gic_register(SystemRegisterId id)
{
    return id >= SYS_ICC_PMR_EL1 && id <= SYS_ICH_HCR_EL2;
}

/* A board that follows another processor cannot know that it has none. */
INLINE bool may_have_gic_registers(const Cpu *cpu)
{
    return cpu->board->traits.has_gic_registers || cpu->board->traits.ignores_what_is_not_simulated;
}

INLINE bool is_gic_check(AccessCheck check)
{
    return check >= CHECK_GIC_GROUP_0 && check <= CHECK_GIC_SGI;
}

Trap gic_trap(const Cpu *cpu, AccessCheck check);
/* Halts if an access that does not trap would reach the virtual interface. */
void check_gic_is_physical(Cpu *cpu, SystemRegisterId id);
/* Whether writing this value would turn the virtual interface on. */
bool turns_on_virtual_gic(const Cpu *cpu, SystemRegisterId id, uint64_t value);
/* Returns what is read. */
uint64_t access_gic_register(Cpu *cpu, GicAccess access, SystemRegisterId id, uint64_t value);
