#include "isa/system/registers/pmu.h"

#include "isa/system/control.h"
#include "isa/system/pstate.h"

enum { CYCLE_COUNTER = 31, CYCLES_PER_DIVIDED_COUNT = 64 };
enum { PMCR_E = 0, PMCR_P = 1, PMCR_C = 2, PMCR_D = 3, PMCR_DP = 5, PMCR_LC = 6, PMCR_KEPT = 0x79 };
enum { FILTER_M = 26, FILTER_NSH = 27, FILTER_NSU = 28, FILTER_NSK = 29, FILTER_U = 30, FILTER_P = 31 };

enum {
    EVENT_SW_INCR = 0x00,
    EVENT_INST_RETIRED = 0x08,
    EVENT_CPU_CYCLES = 0x11,
    EVENT_INST_SPEC = 0x1b,
    EVENT_CHAIN = 0x1e,
    EVENT_STALL_FRONTEND = 0x23, /* nothing ever stalls */
    EVENT_STALL_BACKEND = 0x24,
};

/* The events that only the slow path sees, by number. */
static const uint16_t step_events[] = {
    [0x06] = STEP_LOADS,                                      /* LD_RETIRED */
    [0x07] = STEP_STORES,                                     /* ST_RETIRED */
    [0x09] = STEP_TAKES_EXCEPTION,                            /* EXC_TAKEN */
    [0x0a] = STEP_RETURNS_FROM_EXCEPTION,                     /* EXC_RETURN */
    [0x0c] = STEP_WRITES_PC,                                  /* PC_WRITE_RETIRED */
    [0x0d] = STEP_IS_DIRECT_BRANCH,                           /* BR_IMMED_RETIRED */
    [0x0e] = STEP_RETURNS,                                    /* BR_RETURN_RETIRED */
    [0x13] = STEP_LOADS | STEP_STORES,                        /* MEM_ACCESS */
    [0x21] = STEP_IS_DIRECT_BRANCH | STEP_IS_INDIRECT_BRANCH, /* BR_RETIRED */
    [0x66] = STEP_LOADS,                                      /* MEM_ACCESS_RD */
    [0x67] = STEP_STORES,                                     /* MEM_ACCESS_WR */
    [0x70] = STEP_LOADS,                                      /* LD_SPEC */
    [0x71] = STEP_STORES,                                     /* ST_SPEC */
    [0x72] = STEP_LOADS | STEP_STORES,                        /* LDST_SPEC */
    [0x74] = STEP_COMPUTES_SIMD,                              /* ASE_SPEC */
    [0x75] = STEP_COMPUTES_FP,                                /* VFP_SPEC */
    [0x76] = STEP_WRITES_PC,                                  /* PC_WRITE_SPEC */
    [0x78] = STEP_IS_DIRECT_BRANCH,                           /* BR_IMMED_SPEC */
    [0x79] = STEP_RETURNS,                                    /* BR_RETURN_SPEC */
    [0x7a] = STEP_IS_INDIRECT_BRANCH,                         /* BR_INDIRECT_SPEC */
};

ASSERT_CONSECUTIVE(SYS_PMEVCNTR0_EL0, SYS_PMEVCNTR1_EL0, SYS_PMEVCNTR2_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVCNTR2_EL0, SYS_PMEVCNTR3_EL0, SYS_PMEVCNTR4_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVCNTR3_EL0, SYS_PMEVCNTR4_EL0, SYS_PMEVCNTR5_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVTYPER0_EL0, SYS_PMEVTYPER1_EL0, SYS_PMEVTYPER2_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVTYPER2_EL0, SYS_PMEVTYPER3_EL0, SYS_PMEVTYPER4_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVTYPER3_EL0, SYS_PMEVTYPER4_EL0, SYS_PMEVTYPER5_EL0);

#define ALL_COUNTERS (1u << CYCLE_COUNTER | ((1u << EVENT_COUNTERS) - 1))

/* ---- Which counters count */

/* The event counters that MDCR_EL2.HPMN leaves to EL1. A reserved value leaves them all. */
static unsigned guest_counter_count(const Cpu *cpu)
{
    unsigned count = bits(cpu->sys.reg[SYS_MDCR_EL2], 4, 0);
    return count == 0 || count > EVENT_COUNTERS ? EVENT_COUNTERS : count;
}

static uint32_t hypervisor_counters(const Cpu *cpu)
{
    return ones(EVENT_COUNTERS) & ~ones(guest_counter_count(cpu));
}

static uint32_t accessible_counters(const Cpu *cpu)
{
    return cpu->sys.el < 2 && el2_is_enabled(cpu) ? ALL_COUNTERS & ~hypervisor_counters(cpu) : ALL_COUNTERS;
}

/* Those that PMCR.E or MDCR_EL2.HPME turns on. */
static uint32_t switched_on_counters(const Cpu *cpu)
{
    uint32_t reserved = hypervisor_counters(cpu);
    return (bit(cpu->sys.reg[SYS_PMCR_EL0], PMCR_E) ? ALL_COUNTERS & ~reserved : 0) |
           (bit(cpu->sys.reg[SYS_MDCR_EL2], MDCR_HPME) ? reserved : 0);
}

static uint32_t prohibited_counters(const Cpu *cpu)
{
    enum { SDER_SUNIDEN = 1 };
    const SystemState *sys = &cpu->sys;
    uint32_t prohibited = 0;
    /* Before ARMv8.2 the authentication signals, which allow all debug here, override SPME. */
    if (is_secure(cpu) && cpu_implements(cpu, FEATURE_ARMV8_2) &&
        !bit(sys->reg[SYS_MDCR_EL3], MDCR_EL3_SPME) &&
        !(sys->el == 0 && level_uses_aarch32(cpu, 1) && bit(sys->reg[SYS_SDER32_EL3], SDER_SUNIDEN)))
        prohibited = ALL_COUNTERS;
    else if (sys->el == 2 && cpu_implements(cpu, FEATURE_ARMV8_1) &&
             bit(sys->reg[SYS_MDCR_EL2], MDCR_EL2_HPMD))
        prohibited = ALL_COUNTERS & ~hypervisor_counters(cpu);
    return bit(sys->reg[SYS_PMCR_EL0], PMCR_DP) ? prohibited : prohibited & ~(1u << CYCLE_COUNTER);
}

static bool filter_passes(const Cpu *cpu, uint32_t filter)
{
    bool has_non_secure_bits = cpu->sys.highest_el == 3 && !is_secure(cpu);
    switch (cpu->sys.el) {
    case 0: return bit(filter, FILTER_U) == (has_non_secure_bits && bit(filter, FILTER_NSU));
    case 1: return bit(filter, FILTER_P) == (has_non_secure_bits && bit(filter, FILTER_NSK));
    case 2: return bit(filter, FILTER_NSH);
    default: return bit(filter, FILTER_P) == (!in_aarch32(cpu) && bit(filter, FILTER_M));
    }
}

static unsigned event_of(const Cpu *cpu, unsigned counter)
{
    return cpu->sys.reg[SYS_PMEVTYPER0_EL0 + counter] & ones(cpu_implements(cpu, FEATURE_ARMV8_1) ? 16 : 10);
}

static unsigned step_events_of(unsigned event)
{
    return event < COUNT(step_events) ? step_events[event] : 0;
}

static bool is_counting(const Cpu *cpu, unsigned counter, unsigned event)
{
    return counter < EVENT_COUNTERS && bit(cpu->sys.pmu.counting, counter) && event_of(cpu, counter) == event;
}

/* The counters must be up to date. */
static void derive_state(Cpu *cpu)
{
    const uint64_t *reg = cpu->sys.reg;
    PmuState *pmu = &cpu->sys.pmu, old = *pmu;
    uint32_t enabled = reg[SYS_PMCNTENSET_EL0] & switched_on_counters(cpu);
    *pmu = (PmuState){.step = old.step, .is_enabled = enabled != 0};
    for (uint32_t set = enabled & ~prohibited_counters(cpu); set; set &= set - 1) {
        unsigned i = lowest_bit(set);
        if (!filter_passes(cpu, reg[i == CYCLE_COUNTER ? SYS_PMCCFILTR_EL0 : SYS_PMEVTYPER0_EL0 + i]))
            continue;
        pmu->counting |= 1u << i;
        pmu->needs_slow_path |= i != CYCLE_COUNTER && step_events_of(event_of(cpu, i));
    }
    if (pmu->counting != old.counting && reg[SYS_PMINTENSET_EL1])
        cpu->next_event = 0;
    if (pmu->needs_slow_path != old.needs_slow_path)
        cpu_refresh(cpu);
}

/* ---- Counting */

static void overflow(Cpu *cpu, unsigned counter)
{
    cpu->sys.reg[SYS_PMOVSSET_EL0] |= 1u << counter;
}

static void count_events(Cpu *cpu, unsigned counter, uint64_t events)
{
    for (; events; counter++) {
        uint64_t *count = &cpu->sys.reg[SYS_PMEVCNTR0_EL0 + counter], sum = *count + events;
        *count = (uint32_t)sum;
        if (sum >> 32)
            overflow(cpu, counter);
        events = counter % 2 == 0 && is_counting(cpu, counter + 1, EVENT_CHAIN) ? sum >> 32 : 0;
    }
}

static bool counts_instructions(const Cpu *cpu, unsigned counter)
{
    return is_counting(cpu, counter, EVENT_INST_RETIRED) || is_counting(cpu, counter, EVENT_INST_SPEC);
}

static bool cycles_are_long(const Cpu *cpu)
{
    return bit(cpu->sys.reg[SYS_PMCR_EL0], PMCR_LC);
}

static unsigned cycles_per_count(const Cpu *cpu)
{
    return bit(cpu->sys.reg[SYS_PMCR_EL0], PMCR_D) && !cycles_are_long(cpu) ? CYCLES_PER_DIVIDED_COUNT : 1;
}

/* `unretired` of the steps since the last time completed no instruction. */
static void catch_up(Cpu *cpu, unsigned unretired)
{
    uint64_t *reg = cpu->sys.reg, then = cpu->sys.pmu.step, now = cpu->steps;
    cpu->sys.pmu.step = now;
    for (uint32_t set = cpu->sys.pmu.counting & ones(EVENT_COUNTERS); set; set &= set - 1) {
        unsigned i = lowest_bit(set);
        if (counts_instructions(cpu, i))
            count_events(cpu, i, now - then - unretired);
        else if (event_of(cpu, i) == EVENT_CPU_CYCLES)
            count_events(cpu, i, now - then);
    }
    if (!bit(cpu->sys.pmu.counting, CYCLE_COUNTER))
        return;
    uint64_t old = reg[SYS_PMCCNTR_EL0],
             sum = old + now / cycles_per_count(cpu) - then / cycles_per_count(cpu);
    reg[SYS_PMCCNTR_EL0] = sum;
    if (cycles_are_long(cpu) ? sum < old : sum >> 32 != old >> 32)
        overflow(cpu, CYCLE_COUNTER);
}

void pmu_refresh(Cpu *cpu)
{
    catch_up(cpu, 0);
    derive_state(cpu);
}

void pmu_count_step(Cpu *cpu, unsigned events)
{
    uint64_t overflows = cpu->sys.reg[SYS_PMOVSSET_EL0];
    catch_up(cpu, !(events & STEP_RETIRES));
    for (unsigned i = 0; i < EVENT_COUNTERS && cpu->sys.pmu.needs_slow_path; i++)
        if (bit(cpu->sys.pmu.counting, i) && step_events_of(event_of(cpu, i)) & events)
            count_events(cpu, i, 1);
    if (cpu->sys.pmu.needs_slow_path && overflows != cpu->sys.reg[SYS_PMOVSSET_EL0])
        cpu->next_event = 0;
    derive_state(cpu);
}

/* ---- The overflow interrupt */

/* If every step were an instruction, with the loop_events. */
static uint64_t overflow_step(const Cpu *cpu, unsigned counter)
{
    const uint64_t *reg = cpu->sys.reg, wrap = UINT64_C(1) << 32;
    if (counter != CYCLE_COUNTER) {
        bool counts_steps = counts_instructions(cpu, counter) || event_of(cpu, counter) == EVENT_CPU_CYCLES ||
                            step_events_of(event_of(cpu, counter)) & cpu->sys.pmu.loop_events;
        return counts_steps ? cpu->steps + wrap - reg[SYS_PMEVCNTR0_EL0 + counter] : PMU_NEVER;
    }
    uint64_t left = cycles_are_long(cpu) ? -reg[SYS_PMCCNTR_EL0] : wrap - reg[SYS_PMCCNTR_EL0] % wrap;
    if (left == 0 || left >> 56) /* that would take years */
        return PMU_NEVER;
    return (cpu->steps / cycles_per_count(cpu) + left) * cycles_per_count(cpu);
}

uint64_t pmu_interrupt_step(Cpu *cpu)
{
    uint32_t interrupting = cpu->sys.reg[SYS_PMINTENSET_EL1];
    if (!interrupting)
        return PMU_NEVER;
    catch_up(cpu, 0);
    if (cpu->sys.reg[SYS_PMOVSSET_EL0] & interrupting & switched_on_counters(cpu))
        return 0;
    uint64_t soonest = PMU_NEVER;
    for (uint32_t set = cpu->sys.pmu.counting; set; set &= set - 1) {
        unsigned i = lowest_bit(set);
        bool matters =
            bit(interrupting, i) || (is_counting(cpu, i + 1, EVENT_CHAIN) && bit(interrupting, i + 1));
        if (matters && overflow_step(cpu, i) < soonest)
            soonest = overflow_step(cpu, i);
    }
    return soonest;
}

/* ---- Registers */

/* The first 64 events, as PMCEID0 and PMCEID1 list them. */
static uint64_t common_events(const Cpu *cpu)
{
    uint64_t events = 1 << EVENT_SW_INCR | 1 << EVENT_INST_RETIRED | 1 << EVENT_CPU_CYCLES |
                      1 << EVENT_INST_SPEC | 1 << EVENT_CHAIN;
    if (cpu_implements(cpu, FEATURE_ARMV8_1))
        events |= UINT64_C(1) << EVENT_STALL_FRONTEND | UINT64_C(1) << EVENT_STALL_BACKEND;
    for (unsigned event = 0; event < 64; event++)
        events |= (uint64_t)(step_events[event] != 0) << event;
    return events;
}

/* A counter that is out of reach reads as zero, as SYS_NONE does. */
static SystemRegisterId counter_register(const Cpu *cpu, SystemRegisterId first, unsigned counter)
{
    return counter < EVENT_COUNTERS && bit(accessible_counters(cpu), counter) ? first + counter : SYS_NONE;
}

/* The register that holds the state behind one that clears bits or goes through PMSELR. */
static SystemRegisterId state_behind(const Cpu *cpu, SystemRegisterId id)
{
    unsigned selected = cpu->sys.reg[SYS_PMSELR_EL0];
    switch (id) {
    case SYS_PMCNTENCLR_EL0: return SYS_PMCNTENSET_EL0;
    case SYS_PMOVSCLR_EL0: return SYS_PMOVSSET_EL0;
    case SYS_PMINTENCLR_EL1: return SYS_PMINTENSET_EL1;
    case SYS_PMXEVCNTR_EL0: return counter_register(cpu, SYS_PMEVCNTR0_EL0, selected);
    case SYS_PMXEVTYPER_EL0:
        return selected == CYCLE_COUNTER ? SYS_PMCCFILTR_EL0
                                         : counter_register(cpu, SYS_PMEVTYPER0_EL0, selected);
    case SYS_PMEVCNTR0_EL0 ... SYS_PMEVCNTR5_EL0:
        return counter_register(cpu, SYS_PMEVCNTR0_EL0, id - SYS_PMEVCNTR0_EL0);
    case SYS_PMEVTYPER0_EL0 ... SYS_PMEVTYPER5_EL0:
        return counter_register(cpu, SYS_PMEVTYPER0_EL0, id - SYS_PMEVTYPER0_EL0);
    default: return id;
    }
}

uint64_t pmu_read(Cpu *cpu, SystemRegisterId id)
{
    enum { IMPLEMENTER_ARM = 0x41000000 };
    const uint64_t *reg = cpu->sys.reg;
    SystemRegisterId state = state_behind(cpu, id);
    catch_up(cpu, 0);
    switch (state) {
    case SYS_PMCR_EL0:
        return IMPLEMENTER_ARM | (__builtin_popcount(accessible_counters(cpu)) - 1) << 11 | reg[id];
    case SYS_PMCEID0_EL0: return (uint32_t)common_events(cpu);
    case SYS_PMCEID1_EL0: return common_events(cpu) >> 32;
    case SYS_PMCNTENSET_EL0:
    case SYS_PMOVSSET_EL0:
    case SYS_PMINTENSET_EL1: return reg[state] & accessible_counters(cpu);
    default: return reg[state];
    }
}

void pmu_write(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    uint64_t *reg = cpu->sys.reg, counters = accessible_counters(cpu);
    SystemRegisterId state = state_behind(cpu, id);
    catch_up(cpu, 0);
    switch (id) {
    case SYS_PMCR_EL0:
        reg[id] = value & PMCR_KEPT;
        if (bit(value, PMCR_C))
            reg[SYS_PMCCNTR_EL0] = 0;
        for (unsigned i = 0; i < EVENT_COUNTERS && bit(value, PMCR_P) && bit(counters, i); i++)
            reg[SYS_PMEVCNTR0_EL0 + i] = 0;
        break;
    case SYS_PMSWINC_EL0:
        for (unsigned i = 0; i < EVENT_COUNTERS; i++)
            if (bit(value & counters, i) && is_counting(cpu, i, EVENT_SW_INCR))
                count_events(cpu, i, 1);
        break;
    case SYS_PMCNTENSET_EL0:
    case SYS_PMOVSSET_EL0:
    case SYS_PMINTENSET_EL1: reg[state] |= value & counters; break;
    case SYS_PMCNTENCLR_EL0:
    case SYS_PMOVSCLR_EL0:
    case SYS_PMINTENCLR_EL1: reg[state] &= ~(value & counters); break;
    case SYS_PMSELR_EL0: reg[id] = value & 31; break;
    case SYS_PMCCNTR_EL0: reg[id] = value; break;
    default:
        if (state != SYS_NONE)
            reg[state] = (uint32_t)value;
    }
    derive_state(cpu);
    if (reg[SYS_PMINTENSET_EL1] || state == SYS_PMINTENSET_EL1)
        cpu->next_event = 0;
}
