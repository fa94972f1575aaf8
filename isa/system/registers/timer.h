/* The generic timer. Its registers belong to the processor; the board wires its outputs to the GIC. */
#pragma once

#include "isa/cpu.h"

enum { NANOSECONDS_PER_TICK = 16, TIMER_FREQUENCY = 1000000000 / NANOSECONDS_PER_TICK };

typedef enum Timer { TIMER_PHYSICAL, TIMER_VIRTUAL, TIMER_HYPERVISOR, TIMER_SECURE, TIMER_COUNT } Timer;

#define TIMER_NEVER UINT64_MAX

uint64_t timer_count(const Cpu *cpu, Timer timer);
/* The ticks until the timer's interrupt is asserted: 0 if it is already, or TIMER_NEVER. */
uint64_t timer_ticks_left(const Cpu *cpu, Timer timer);

/* The timers come in the order of Timer, and each has its registers in the same order. */
ASSERT_CONSECUTIVE(SYS_CNTP_TVAL_EL0, SYS_CNTP_CTL_EL0, SYS_CNTP_CVAL_EL0);
ASSERT_CONSECUTIVE(SYS_CNTP_CVAL_EL0, SYS_CNTV_TVAL_EL0, SYS_CNTV_CTL_EL0);
ASSERT_CONSECUTIVE(SYS_CNTV_CTL_EL0, SYS_CNTV_CVAL_EL0, SYS_CNTHP_TVAL_EL2);
ASSERT_CONSECUTIVE(SYS_CNTHP_TVAL_EL2, SYS_CNTHP_CTL_EL2, SYS_CNTHP_CVAL_EL2);
ASSERT_CONSECUTIVE(SYS_CNTHP_CVAL_EL2, SYS_CNTPS_TVAL_EL1, SYS_CNTPS_CTL_EL1);
ASSERT_CONSECUTIVE(SYS_CNTPS_TVAL_EL1, SYS_CNTPS_CTL_EL1, SYS_CNTPS_CVAL_EL1);

INLINE bool is_timer_register(SystemRegisterId id)
{
    return id >= SYS_CNTP_TVAL_EL0 && id <= SYS_CNTPS_CVAL_EL1;
}

uint64_t timer_read(const Cpu *cpu, SystemRegisterId id);
void timer_write(Cpu *cpu, SystemRegisterId id, uint64_t value);
