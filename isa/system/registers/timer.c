#include "isa/system/registers/timer.h"

#include "isa/operation.h"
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

static uint64_t count_at(const Cpu *cpu, Timer timer, uint64_t steps)
{
    uint64_t count = steps / NANOSECONDS_PER_TICK + cpu->sys.skipped_ticks;
    return timer == TIMER_VIRTUAL ? count - cpu->sys.reg[SYS_CNTVOFF_EL2] : count;
}

uint64_t timer_count(const Cpu *cpu, Timer timer)
{
    return count_at(cpu, timer, cpu->steps);
}

void ask_for_review(Cpu *cpu, uint64_t now)
{
    SystemState *sys = &cpu->sys;
    if (sys->review_step)
        return;
    sys->review_step = now + ((uint64_t)REVIEW_DELAY << sys->review_backoff);
    if (sys->review_step < cpu->next_event)
        cpu->next_event = sys->review_step;
}

/* Whatever might trap, or must ask for a review, is left to move_from_system(). */
INLINE void run_count(Cpu *cpu, const Op *op, Timer timer)
{
    const SystemState *sys = &cpu->sys;
    bool may_trap = (sys->el == 0 && !bit(sys->reg[SYS_CNTKCTL_EL1], timer == TIMER_VIRTUAL)) ||
                    (timer == TIMER_PHYSICAL && sys->el < 2 && !bit(sys->reg[SYS_CNTHCTL_EL2], 0));
    if (UNLIKELY(may_trap || !sys->review_step))
        return run_unspecialised(cpu, op);
    uint64_t count = count_at(cpu, timer, steps_before(cpu, op));
    if ((op->imm & ENCODING_SPACE) == ENCODING_A64) {
        cpu->regs.x[op->d] = count;
    } else {
        cpu->regs.x[op->d] = (uint32_t)count;
        cpu->regs.x[op->e] = count >> 32;
    }
    dispatch(cpu, op + 1);
}

void run_physical_count(Cpu *cpu, const Op *op)
{
    run_count(cpu, op, TIMER_PHYSICAL);
}

void run_virtual_count(Cpu *cpu, const Op *op)
{
    run_count(cpu, op, TIMER_VIRTUAL);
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
    ask_for_review(cpu, cpu->steps);
    if (id == timer_register(timer, TVAL))
        cpu->sys.reg[timer_register(timer, CVAL)] = timer_count(cpu, timer) + sign_extend(value, 32);
    else
        cpu->sys.reg[id] = value;
}
