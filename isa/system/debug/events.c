/* When debug exceptions are enabled, where they go, and what they report. */
#include <inttypes.h>

#include "isa/system/control.h"
#include "isa/system/debug/debug.h"
#include "isa/system/exceptions/exceptions.h"
#include "isa/system/pstate.h"
#include "isa/system/registers/cpu_models.h"

static bool goes_to_el2(const Cpu *cpu)
{
    return !is_secure(cpu) && el2_is_enabled(cpu) &&
           (hcr_bit(cpu, HCR_TGE) || bit(cpu->sys.reg[SYS_MDCR_EL2], MDCR_TDE));
}

unsigned debug_exception_level(const Cpu *cpu)
{
    return goes_to_el2(cpu) ? 2 : 0;
}

static bool is_locked(const Cpu *cpu)
{
    const uint64_t *reg = cpu->sys.reg;
    return bit(reg[SYS_OSLSR_EL1], OSLSR_OSLK) || (reg[SYS_OSDLR_EL1] && !reg[SYS_DBGPRCR_EL1]);
}

/* Where SPD leaves it to the authentication signals, they allow it, as DBGAUTHSTATUS says. */
static bool enabled_in_aarch32(const Cpu *cpu)
{
    enum { SPD_DISABLED = 2, SDER_SUIDEN = 0 };
    const SystemState *sys = &cpu->sys;
    if (!is_secure(cpu))
        return sys->el != 2;
    return bits(sys->reg[SYS_MDCR_EL3], 15, 14) != SPD_DISABLED ||
           (sys->el == 0 && bit(sys->reg[SYS_SDER32_EL3], SDER_SUIDEN));
}

/* GenerateDebugExceptionsFrom */
static bool is_enabled(const Cpu *cpu, bool is_masked)
{
    const SystemState *sys = &cpu->sys;
    if (is_locked(cpu))
        return false;
    if (in_aarch32(cpu) && level_uses_aarch32(cpu, 1))
        return enabled_in_aarch32(cpu);
    if (is_secure(cpu) && bit(sys->reg[SYS_MDCR_EL3], MDCR_EL3_SDD))
        return false;
    unsigned target = goes_to_el2(cpu) ? 2 : 1;
    return sys->el == target ? bit(sys->reg[SYS_MDSCR_EL1], MDSCR_KDE) && !is_masked : sys->el < target;
}

bool debug_exceptions_are_enabled(const Cpu *cpu)
{
    return is_enabled(cpu, cpu->sys.pstate & PSTATE_D);
}

/* Only a debugger in AArch64 can step. */
static bool software_step_is_on(const Cpu *cpu)
{
    return bit(cpu->sys.reg[SYS_MDSCR_EL1], MDSCR_SS) && !level_uses_aarch32(cpu, goes_to_el2(cpu) ? 2 : 1);
}

static bool monitor_is_on(const Cpu *cpu)
{
    return bit(cpu->sys.reg[SYS_MDSCR_EL1], MDSCR_MDE);
}

bool debug_event_is_possible(const Cpu *cpu)
{
    return (software_step_is_on(cpu) || (monitor_is_on(cpu) && any_comparator_is_enabled(cpu))) &&
           is_enabled(cpu, false);
}

bool software_step_is_active(const Cpu *cpu)
{
    return software_step_is_on(cpu) && debug_exceptions_are_enabled(cpu);
}

bool software_step_is_pending(const Cpu *cpu)
{
    return !(cpu->sys.pstate & PSTATE_SS) && software_step_is_active(cpu);
}

static bool comparators_are_active(const Cpu *cpu)
{
    return monitor_is_on(cpu) && debug_exceptions_are_enabled(cpu);
}

HalfstepException breakpoint_event(const Cpu *cpu)
{
    if (!comparators_are_active(cpu))
        return HALFSTEP_EXCEPTION_NONE;
    return matching_breakpoint(cpu) >= 0 ? HALFSTEP_EXCEPTION_HARDWARE_BREAKPOINT
           : vector_catch_matches(cpu)   ? HALFSTEP_EXCEPTION_VECTOR_CATCH
                                         : HALFSTEP_EXCEPTION_NONE;
}

static Exception debug_exception(const Cpu *cpu, HalfstepException kind)
{
    return (Exception){.kind = kind, .el = debug_exception_level(cpu), .fault = {.type = FAULT_DEBUG}};
}

void raise_debug_exception(Cpu *cpu, HalfstepException kind)
{
    enum { ISV = 1 << 24, EX = 1 << 6 };
    static const uint32_t syndromes[] = {[STEPPED_INSTRUCTION] = ISV, [STEPPED_LOAD_EXCLUSIVE] = ISV | EX};
    Exception exception = debug_exception(cpu, kind);
    if (kind == HALFSTEP_EXCEPTION_HARDWARE_BREAKPOINT)
        take_exception(cpu, exception, "hardware breakpoint: DBGBCR%d matches this instruction",
                       matching_breakpoint(cpu));
    if (kind == HALFSTEP_EXCEPTION_VECTOR_CATCH)
        take_exception(cpu, exception, "vector catch: DBGVCR has the bit for this vector");
    exception.syndrome = syndromes[cpu->sys.stepped];
    take_exception(cpu, exception, "software step: MDSCR_EL1.SS is 1");
}

/* The exception reports the lowest byte that is watched. */
static void check_bytes(Cpu *cpu, Exception exception, uint64_t address, unsigned count, unsigned el)
{
    if (!comparators_are_active(cpu))
        return;
    for (unsigned i = 0; i < count; i++) {
        exception.address = in_aarch32(cpu) ? (uint32_t)(address + i) : address + i;
        int number = matching_watchpoint(cpu, exception.address, exception.is_write, el);
        if (number >= 0)
            take_exception(cpu, exception, "watchpoint: DBGWCR%d matches this %s 0x%" PRIx64, number,
                           exception.is_write ? "store to" : "load from", exception.address);
    }
}

void check_watchpoints(Cpu *cpu, uint64_t address, unsigned count, AccessKind kind, bool unprivileged)
{
    Exception exception = debug_exception(cpu, HALFSTEP_EXCEPTION_WATCHPOINT);
    exception.is_write = kind == ACCESS_WRITE;
    check_bytes(cpu, exception, address, count,
                unprivileged && unprivileged_access_applies(cpu) ? 0 : cpu->sys.el);
}

void check_watchpoints_on_line(Cpu *cpu, uint64_t address)
{
    Exception exception = debug_exception(cpu, HALFSTEP_EXCEPTION_WATCHPOINT);
    exception.is_write = exception.is_maintenance = true;
    check_bytes(cpu, exception, address & -(uint64_t)CACHE_LINE_BYTES, CACHE_LINE_BYTES, cpu->sys.el);
}
