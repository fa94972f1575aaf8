#include "sim/boards/psci.h"

#include "isa/board.h"
#include "isa/system/control.h"

enum {
    VERSION,
    CPU_SUSPEND,
    CPU_OFF,
    CPU_ON,
    AFFINITY_INFO,
    MIGRATE,
    MIGRATE_INFO_TYPE,
    MIGRATE_INFO_UP_CPU,
    SYSTEM_OFF,
    SYSTEM_RESET,
    FEATURES,
};
enum { SUCCESS = 0, NOT_SUPPORTED = -1, INVALID_PARAMETERS = -2, ALREADY_ON = -4, NO_TRUSTED_OS = 2 };

/* The function that an identifier names, or -1 if this firmware lacks it. */
static int function_of(uint32_t id)
{
    uint32_t narrow = id - 0x84000000, wide = id - 0xc4000000;
    if (wide == CPU_SUSPEND || wide == CPU_ON || wide == AFFINITY_INFO)
        return wide;
    return narrow <= FEATURES && narrow != MIGRATE && narrow != MIGRATE_INFO_UP_CPU ? (int)narrow : -1;
}

static bool names_this_processor(uint64_t affinity)
{
    return (affinity & UINT64_C(0xff00ffffff)) == 0;
}

bool psci_starts_another_processor(const Cpu *cpu)
{
    return function_of(cpu->regs.x[0]) == CPU_ON && !names_this_processor(cpu->regs.x[1]);
}

static int64_t perform(Cpu *cpu, int function, uint64_t argument)
{
    bool is_this_cpu = names_this_processor(argument);
    switch (function) {
    case VERSION: return 0x10001;
    case CPU_SUSPEND:
        if (!board_wait_for_interrupt(cpu, true))
            cpu_halt(cpu, HALFSTEP_STUCK_ENDLESS_WAIT,
                     "PSCI CPU_SUSPEND waits for an interrupt, but none can come");
        return SUCCESS;
    case CPU_OFF: cpu_halt(cpu, HALFSTEP_STUCK_POWERED_OFF, "PSCI CPU_OFF turns off the only processor");
    case CPU_ON: return is_this_cpu ? ALREADY_ON : INVALID_PARAMETERS;
    case AFFINITY_INFO: return is_this_cpu ? SUCCESS : INVALID_PARAMETERS;
    case MIGRATE_INFO_TYPE: return NO_TRUSTED_OS;
    case SYSTEM_OFF:
    case SYSTEM_RESET: board_power_off(cpu); return SUCCESS;
    case FEATURES: return function_of(argument) < 0 ? NOT_SUPPORTED : SUCCESS;
    default: return NOT_SUPPORTED;
    }
}

void psci_call(Cpu *cpu)
{
    uint64_t *x = cpu->regs.x;
    int64_t result = perform(cpu, function_of(x[0]), x[1]);
    x[0] = in_aarch32(cpu) ? (uint32_t)result : (uint64_t)result;
    cpu->effects.general_read |= 3;
    cpu->effects.general_written |= 1;
    cpu->effects.unspecified = true;
}
