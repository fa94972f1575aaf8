/* The generic timer. Its registers belong to the processor; the board wires its outputs to the GIC. */
#pragma once

#include "isa/cpu.h"

enum { NANOSECONDS_PER_TICK = 16, TIMER_FREQUENCY = 1000000000 / NANOSECONDS_PER_TICK };

typedef enum Timer { TIMER_PHYSICAL, TIMER_VIRTUAL, TIMER_HYPERVISOR, TIMER_SECURE, TIMER_COUNT } Timer;

#define TIMER_NEVER UINT64_MAX

/* The steps before an op. While a chain of blocks runs, Cpu.steps is ahead by the budget that is left. */
INLINE uint64_t steps_before(const Cpu *cpu, const Op *op)
{
    return cpu->chain.running ? cpu->steps - cpu->chain.budget + (op->retired - 1) : cpu->steps;
}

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

INLINE bool tells_time(SystemRegisterId id)
{
    return id == SYS_CNTPCT_EL0 || id == SYS_CNTVCT_EL0 || is_timer_register(id);
}

/* A guest that uses the timer may be about to wait for it. The delay is longer than any chain of blocks,
 * which does not look at next_event. */
enum { REVIEW_DELAY = 4096 };
void ask_for_review(Cpu *cpu, uint64_t now);

/* The handler of an MRS or MRRC of CNTPCT or CNTVCT, which delay loops read millions of times. */
void run_physical_count(Cpu *cpu, const Op *op);
void run_virtual_count(Cpu *cpu, const Op *op);

uint64_t timer_read(const Cpu *cpu, SystemRegisterId id);
void timer_write(Cpu *cpu, SystemRegisterId id, uint64_t value);
