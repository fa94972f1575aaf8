/* The performance monitors. A step is one cycle, and retires one instruction unless it takes an exception. */
#pragma once

#include "isa/cpu.h"

enum { EVENT_COUNTERS = 6 };

INLINE bool is_pmu_register(SystemRegisterId id)
{
    return id >= SYS_PMCR_EL0 && id <= SYS_PMCCFILTR_EL0;
}

uint64_t pmu_read(Cpu *cpu, SystemRegisterId id);
void pmu_write(Cpu *cpu, SystemRegisterId id, uint64_t value);
/* Derives sys.pmu anew, after a change of level or of controls that no step made. */
void pmu_refresh(Cpu *cpu);

/* What a step can be, besides a cycle. Nothing is speculated, so an operation's event is that of its
 * retirement. */
typedef enum StepEvent {
    STEP_RETIRES = 1 << 0,
    STEP_LOADS = 1 << 1,
    STEP_STORES = 1 << 2,
    STEP_WRITES_PC = 1 << 3,
    STEP_IS_DIRECT_BRANCH = 1 << 4, /* these two whether or not it is taken */
    STEP_IS_INDIRECT_BRANCH = 1 << 5,
    STEP_RETURNS = 1 << 6,
    STEP_TAKES_EXCEPTION = 1 << 7,
    STEP_RETURNS_FROM_EXCEPTION = 1 << 8,
    STEP_COMPUTES_FP = 1 << 9,
    STEP_COMPUTES_SIMD = 1 << 10,
} StepEvent;

/* Called after each slow-path step while sys.pmu.is_enabled, with its StepEvents. Unless
 * sys.pmu.needs_slow_path, only STEP_RETIRES matters. */
void pmu_count_step(Cpu *cpu, unsigned events);

#define PMU_NEVER UINT64_MAX

/* The step count at which the overflow interrupt may next be asserted: 0 if it is already, or PMU_NEVER. */
uint64_t pmu_interrupt_step(Cpu *cpu);
