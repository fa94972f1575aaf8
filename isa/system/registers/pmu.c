#include "isa/system/registers/pmu.h"

#include "isa/system/control.h"

enum { EVENT_COUNTERS = 6, CYCLE_COUNTER = 31 };
enum { PMCR_E = 0, PMCR_P = 1, PMCR_C = 2, PMCR_D = 3, PMCR_LC = 6, PMCR_KEPT = 0x79 };
enum { EVENT_SW_INCR = 0x00, EVENT_INST_RETIRED = 0x08, EVENT_CPU_CYCLES = 0x11 };

ASSERT_CONSECUTIVE(SYS_PMEVCNTR0_EL0, SYS_PMEVCNTR1_EL0, SYS_PMEVCNTR2_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVCNTR2_EL0, SYS_PMEVCNTR3_EL0, SYS_PMEVCNTR4_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVCNTR3_EL0, SYS_PMEVCNTR4_EL0, SYS_PMEVCNTR5_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVTYPER0_EL0, SYS_PMEVTYPER1_EL0, SYS_PMEVTYPER2_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVTYPER2_EL0, SYS_PMEVTYPER3_EL0, SYS_PMEVTYPER4_EL0);
ASSERT_CONSECUTIVE(SYS_PMEVTYPER3_EL0, SYS_PMEVTYPER4_EL0, SYS_PMEVTYPER5_EL0);

#define ALL_COUNTERS (1u << CYCLE_COUNTER | ((1u << EVENT_COUNTERS) - 1))

static bool is_counting(const uint64_t *reg, unsigned counter)
{
    return bit(reg[SYS_PMCR_EL0], PMCR_E) && bit(reg[SYS_PMCNTENSET_EL0], counter);
}

static unsigned event_of(const uint64_t *reg, unsigned counter)
{
    return reg[SYS_PMEVTYPER0_EL0 + counter] & 0xffff;
}

static void count_events(uint64_t *reg, unsigned counter, uint64_t events)
{
    uint64_t sum = reg[SYS_PMEVCNTR0_EL0 + counter] + events;
    reg[SYS_PMEVCNTR0_EL0 + counter] = (uint32_t)sum;
    if (sum >> 32)
        reg[SYS_PMOVSSET_EL0] |= 1u << counter;
}

static void catch_up(Cpu *cpu)
{
    uint64_t *reg = cpu->sys.reg, then = cpu->sys.pmu_step, now = cpu->steps;
    cpu->sys.pmu_step = now;
    for (unsigned i = 0; i < EVENT_COUNTERS; i++)
        if (is_counting(reg, i) &&
            (event_of(reg, i) == EVENT_INST_RETIRED || event_of(reg, i) == EVENT_CPU_CYCLES))
            count_events(reg, i, now - then);
    if (!is_counting(reg, CYCLE_COUNTER))
        return;
    bool is_long = bit(reg[SYS_PMCR_EL0], PMCR_LC), is_divided = bit(reg[SYS_PMCR_EL0], PMCR_D) && !is_long;
    uint64_t old = reg[SYS_PMCCNTR_EL0], sum = old + (is_divided ? now / 64 - then / 64 : now - then);
    reg[SYS_PMCCNTR_EL0] = sum;
    if (is_long ? sum < old : sum >> 32 != old >> 32)
        reg[SYS_PMOVSSET_EL0] |= 1u << CYCLE_COUNTER;
}

/* The register that holds the state behind one that clears bits or goes through PMSELR. */
static SystemRegisterId state_behind(const uint64_t *reg, SystemRegisterId id)
{
    unsigned selected = reg[SYS_PMSELR_EL0] & 31;
    switch (id) {
    case SYS_PMCNTENCLR_EL0: return SYS_PMCNTENSET_EL0;
    case SYS_PMOVSCLR_EL0: return SYS_PMOVSSET_EL0;
    case SYS_PMINTENCLR_EL1: return SYS_PMINTENSET_EL1;
    case SYS_PMXEVCNTR_EL0: return selected < EVENT_COUNTERS ? SYS_PMEVCNTR0_EL0 + selected : SYS_NONE;
    case SYS_PMXEVTYPER_EL0:
        if (selected == CYCLE_COUNTER)
            return SYS_PMCCFILTR_EL0;
        return selected < EVENT_COUNTERS ? SYS_PMEVTYPER0_EL0 + selected : SYS_NONE;
    default: return id;
    }
}

uint64_t pmu_read(Cpu *cpu, SystemRegisterId id)
{
    const uint64_t *reg = cpu->sys.reg;
    catch_up(cpu);
    if (id == SYS_PMCR_EL0)
        return 0x41000000 | EVENT_COUNTERS << 11 | reg[id];
    if (id == SYS_PMCEID0_EL0)
        return 1 << EVENT_SW_INCR | 1 << EVENT_INST_RETIRED | 1 << EVENT_CPU_CYCLES;
    return reg[state_behind(reg, id)];
}

void pmu_write(Cpu *cpu, SystemRegisterId id, uint64_t value)
{
    uint64_t *reg = cpu->sys.reg;
    SystemRegisterId state = state_behind(reg, id);
    catch_up(cpu);
    switch (id) {
    case SYS_PMCR_EL0:
        reg[id] = value & PMCR_KEPT;
        if (bit(value, PMCR_C))
            reg[SYS_PMCCNTR_EL0] = 0;
        for (unsigned i = 0; i < EVENT_COUNTERS && bit(value, PMCR_P); i++)
            reg[SYS_PMEVCNTR0_EL0 + i] = 0;
        break;
    case SYS_PMSWINC_EL0:
        for (unsigned i = 0; i < EVENT_COUNTERS; i++)
            if (bit(value, i) && is_counting(reg, i) && event_of(reg, i) == EVENT_SW_INCR)
                count_events(reg, i, 1);
        break;
    case SYS_PMCNTENSET_EL0:
    case SYS_PMOVSSET_EL0:
    case SYS_PMINTENSET_EL1: reg[state] |= value & ALL_COUNTERS; break;
    case SYS_PMCNTENCLR_EL0:
    case SYS_PMOVSCLR_EL0:
    case SYS_PMINTENCLR_EL1: reg[state] &= ~value; break;
    case SYS_PMSELR_EL0: reg[id] = value & 31; break;
    case SYS_PMCCNTR_EL0: reg[id] = value; break;
    default:
        if (state != SYS_NONE)
            reg[state] = (uint32_t)value;
    }
}
