#include "isa/system/registers/timer.h"

#include "isa/system/system.h"

enum { TVAL, CTL, CVAL, REGISTERS_PER_TIMER };
enum { CTL_ENABLE = 1, CTL_IMASK = 2, CTL_ISTATUS = 4 };

static SystemRegisterId timer_register(Timer timer, unsigned which)
{
    return SYS_CNTP_TVAL_EL0 + timer * REGISTERS_PER_TIMER + which;
}

uint64_t cpu_nanoseconds(const Cpu *cpu)
{
    return cpu->steps + cpu->sys.skipped_ticks * NANOSECONDS_PER_TICK;
}

uint64_t timer_count(const Cpu *cpu, Timer timer)
{
    uint64_t count = cpu->steps / NANOSECONDS_PER_TICK + cpu->sys.skipped_ticks;
    return timer == TIMER_VIRTUAL ? count - cpu->sys.reg[SYS_CNTVOFF_EL2] : count;
}

uint64_t timer_ticks_left(const Cpu *cpu, Timer timer)
{
    if (cpu->sys.reg[timer_register(timer, CTL)] != CTL_ENABLE)
        return TIMER_NEVER;
    uint64_t count = timer_count(cpu, timer), compare = cpu->sys.reg[timer_register(timer, CVAL)];
    if (count >= compare)
        return 0;
    /* Software parks a timer by setting it decades ahead. */
    return (compare - count) >> 56 ? TIMER_NEVER : compare - count;
}

uint64_t timer_read(const Cpu *cpu, SystemRegisterId id)
{
    Timer timer = (id - SYS_CNTP_TVAL_EL0) / REGISTERS_PER_TIMER;
    uint64_t count = timer_count(cpu, timer), compare = cpu->sys.reg[timer_register(timer, CVAL)];
    uint64_t value = cpu->sys.reg[id];
    if (id == timer_register(timer, TVAL))
        return (uint32_t)(compare - count);
    if (id == timer_register(timer, CTL) && value & CTL_ENABLE && count >= compare)
        return value | CTL_ISTATUS;
    return value;
}

void timer_write(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    Timer timer = (id - SYS_CNTP_TVAL_EL0) / REGISTERS_PER_TIMER;
    cpu->next_event = 0;
    if (id == timer_register(timer, TVAL))
        cpu->sys.reg[timer_register(timer, CVAL)] = timer_count(cpu, timer) + sign_extend(value, 32);
    else
        cpu->sys.reg[id] = value;
}
