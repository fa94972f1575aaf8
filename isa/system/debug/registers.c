/* The debug registers that do more than hold a value. With no external debugger, a word that is written to
 * the communications channel stays there. */
#include "isa/system/control.h"
#include "isa/system/debug/debug.h"

enum { CHANNEL_FLAGS = 1 << MDSCR_TXFULL | 1 << MDSCR_RXFULL, MOE = 2, MOE_MASK = 15 << MOE };

bool is_active_debug_register(SystemRegisterId id)
{
    switch (id) {
    case SYS_OSLAR_EL1:
    case SYS_MDCCSR_EL0:
    case SYS_DBGDSCRINT:
    case SYS_DBGDTR_EL0:
    case SYS_DBGDTRRX_EL0:
    case SYS_DBGCLAIMSET_EL1:
    case SYS_DBGCLAIMCLR_EL1: return true;
    default: return false;
    }
}

uint64_t debug_read(const Cpu *cpu, SystemRegisterId id)
{
    enum { SHOWN_INTERNALLY = CHANNEL_FLAGS | 1 << MDSCR_MDE | 1 << MDSCR_TDCC | MOE_MASK, DBGDSCR_NS = 18 };
    const uint64_t *reg = cpu->sys.reg;
    switch (id) {
    case SYS_MDCCSR_EL0: return reg[SYS_MDSCR_EL1] & CHANNEL_FLAGS;
    case SYS_DBGDSCRINT: return (reg[SYS_MDSCR_EL1] & SHOWN_INTERNALLY) | !is_secure(cpu) << DBGDSCR_NS;
    case SYS_DBGDTR_EL0: return reg[SYS_OSDTRTX_EL1] << 32 | reg[SYS_OSDTRRX_EL1];
    case SYS_DBGDTRRX_EL0: return reg[SYS_OSDTRRX_EL1];
    case SYS_DBGCLAIMSET_EL1: return system_registers[id].writable;
    default: return reg[id];
    }
}

void note_debug_read(Cpu *cpu, SystemRegisterId id)
{
    if (id == SYS_DBGDTR_EL0 || id == SYS_DBGDTRRX_EL0)
        cpu->sys.reg[SYS_MDSCR_EL1] &= ~(UINT64_C(1) << MDSCR_RXFULL);
}

void debug_write(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    enum { OS_LOCK_IS_IMPLEMENTED = 8 };
    uint64_t *reg = cpu->sys.reg;
    switch (id) {
    case SYS_OSLAR_EL1:
        reg[id] = value;
        reg[SYS_OSLSR_EL1] = OS_LOCK_IS_IMPLEMENTED | (value & 1) << OSLSR_OSLK;
        break;
    case SYS_DBGCLAIMSET_EL1: reg[SYS_DBGCLAIMCLR_EL1] |= value; break;
    case SYS_DBGCLAIMCLR_EL1: reg[id] &= ~value; break;
    default:
        if (id == SYS_DBGDTR_EL0)
            reg[SYS_OSDTRRX_EL1] = value >> 32;
        reg[SYS_OSDTRTX_EL1] = (uint32_t)value;
        reg[SYS_MDSCR_EL1] |= 1 << MDSCR_TXFULL;
    }
}

void note_method_of_entry(Cpu *cpu, HalfstepException kind)
{
    static const uint8_t methods[] = {[HALFSTEP_EXCEPTION_HARDWARE_BREAKPOINT] = 1,
                                      [HALFSTEP_EXCEPTION_BREAKPOINT] = 3,
                                      [HALFSTEP_EXCEPTION_VECTOR_CATCH] = 5,
                                      [HALFSTEP_EXCEPTION_WATCHPOINT] = 10};
    uint64_t *mdscr = &cpu->sys.reg[SYS_MDSCR_EL1];
    *mdscr = (*mdscr & ~(uint64_t)MOE_MASK) | methods[kind] << MOE;
}
