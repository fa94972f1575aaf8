/* What the breakpoint, watchpoint and vector catch registers match. Where a setting is reserved, the
 * comparator is off or the setting is taken at its word, as the architecture allows. */
#include "isa/system/control.h"
#include "isa/system/debug/debug.h"
#include "isa/system/mmu/mmu.h"
#include "isa/system/pstate.h"

_Static_assert(SYS_DBGBCR0_EL1 == SYS_DBGBVR0_EL1 + BREAKPOINTS &&
                   SYS_DBGWVR0_EL1 == SYS_DBGBCR0_EL1 + BREAKPOINTS &&
                   SYS_DBGWCR0_EL1 == SYS_DBGWVR0_EL1 + WATCHPOINTS && SYS_DBGWCR3_EL1 == SYS_DBGWCR0_EL1 + 3,
               "the breakpoint and watchpoint registers must be consecutive rows of debug_registers.def");

/* The fields that DBGBCR and DBGWCR share. The lowest bit of DBGBCR.BT is where DBGWCR has WT. */
enum { ENABLED = 0, AT_EL1 = 1, AT_EL0 = 2, HMC = 13, LINKED = 20 };
enum { SSC_NON_SECURE = 1, SSC_SECURE = 2 };
/* The rest of DBGBCR.BT */
typedef enum BreakpointType {
    MATCH_ADDRESS = 0,
    MATCH_CONTEXT = 1,
    MISMATCH_ADDRESS = 2,
    MATCH_VMID = 4,
    MATCH_VMID_AND_CONTEXT = 5,
} BreakpointType;

static BreakpointType type_of(uint64_t control)
{
    return bits(control, 23, 21);
}

bool any_comparator_is_enabled(const Cpu *cpu)
{
    const uint64_t *reg = cpu->sys.reg;
    uint64_t controls = 0;
    for (unsigned n = 0; n < BREAKPOINTS; n++)
        controls |= reg[SYS_DBGBCR0_EL1 + n];
    for (unsigned n = 0; n < WATCHPOINTS; n++)
        controls |= reg[SYS_DBGWCR0_EL1 + n];
    return bit(controls, ENABLED) || (reg[SYS_DBGVCR32_EL2] && in_aarch32(cpu));
}

static bool regime_is_aarch32(const Cpu *cpu)
{
    return level_uses_aarch32(cpu, regime_of(cpu, cpu->sys.el));
}

/* The bits of an address that are compared. */
static uint64_t compared_bits(const Cpu *cpu, uint64_t address)
{
    if (regime_is_aarch32(cpu))
        return UINT32_MAX;
    uint64_t retagged = address ^ ~ones(56);
    return strip_tag(cpu, cpu->sys.el, address) == strip_tag(cpu, cpu->sys.el, retagged) ? ones(56)
                                                                                         : UINT64_MAX;
}

static bool context_matches(const Cpu *cpu, unsigned n)
{
    const uint64_t *reg = cpu->sys.reg;
    if (n < BREAKPOINTS - CONTEXT_BREAKPOINTS || n >= BREAKPOINTS || regime_of(cpu, cpu->sys.el) != 1)
        return false;
    uint64_t control = reg[SYS_DBGBCR0_EL1 + n], value = reg[SYS_DBGBVR0_EL1 + n];
    bool is_context = (uint32_t)value == (uint32_t)reg[SYS_CONTEXTIDR_EL1];
    bool is_vmid =
        !is_secure(cpu) && el2_is_enabled(cpu) && bits(value, 39, 32) == bits(reg[SYS_VTTBR_EL2], 55, 48);
    if (!bit(control, ENABLED))
        return false;
    switch (type_of(control)) {
    case MATCH_CONTEXT: return is_context;
    case MATCH_VMID: return is_vmid;
    case MATCH_VMID_AND_CONTEXT: return is_vmid && is_context;
    default: return false;
    }
}

/* No debug exception is taken from EL3 in AArch64, so that level is AArch32's Secure PL1. */
static bool level_matches(uint64_t control, unsigned el)
{
    return bit(control, el == 0 ? AT_EL0 : el == 2 ? HMC : AT_EL1);
}

/* In AArch32, a breakpoint that names no level is for User, Supervisor and System modes. */
static bool breakpoint_level_matches(const Cpu *cpu, uint64_t control)
{
    unsigned mode = current_mode(cpu);
    if (regime_is_aarch32(cpu) && !bit(control, HMC) && bits(control, AT_EL0, AT_EL1) == 0)
        return mode == MODE_USR || mode == MODE_SVC || mode == MODE_SYS;
    return level_matches(control, cpu->sys.el);
}

/* The conditions besides the level and the value: the security state, and any linked breakpoint. */
static bool state_matches(const Cpu *cpu, uint64_t control)
{
    unsigned link = bits(control, 19, 16);
    if (!bit(control, ENABLED) || bits(control, 15, 14) == (is_secure(cpu) ? SSC_NON_SECURE : SSC_SECURE))
        return false;
    return !bit(control, LINKED) ||
           (context_matches(cpu, link) && bit(cpu->sys.reg[SYS_DBGBCR0_EL1 + link], LINKED));
}

static bool value_matches(const Cpu *cpu, unsigned n)
{
    enum { BAS = 5 };
    uint64_t control = cpu->sys.reg[SYS_DBGBCR0_EL1 + n], pc = cpu->regs.pc;
    bool is_address =
        ((pc ^ cpu->sys.reg[SYS_DBGBVR0_EL1 + n]) & compared_bits(cpu, pc) & ~UINT64_C(3)) == 0 &&
        bit(control, BAS + pc % 4);
    switch (type_of(control)) {
    case MATCH_ADDRESS: return is_address;
    case MISMATCH_ADDRESS: return regime_is_aarch32(cpu) && !is_address;
    default: return !bit(control, LINKED) && context_matches(cpu, n); /* a linked one only serves others */
    }
}

/* An instruction must miss every mismatch breakpoint that applies. */
int matching_breakpoint(const Cpu *cpu)
{
    int mismatch = -1;
    bool is_excepted = false;
    for (int n = 0; n < BREAKPOINTS; n++) {
        uint64_t control = cpu->sys.reg[SYS_DBGBCR0_EL1 + n];
        if (!state_matches(cpu, control) || !breakpoint_level_matches(cpu, control))
            continue;
        bool matches = value_matches(cpu, n);
        if (type_of(control) == MISMATCH_ADDRESS)
            mismatch = n, is_excepted |= !matches;
        else if (matches)
            return n;
    }
    return is_excepted ? -1 : mismatch;
}

static bool watches_byte(const Cpu *cpu, uint64_t control, uint64_t value, uint64_t address)
{
    enum { BAS = 5 };
    unsigned selected_bits = bit(value, 2) ? 2 : 3, masked_bits = bits(control, 28, 24);
    uint64_t ignored = ones(masked_bits > 2 ? masked_bits : selected_bits);
    return ((address ^ value) & ~ignored & compared_bits(cpu, address)) == 0 &&
           bit(control, BAS + (address & ones(selected_bits)));
}

int matching_watchpoint(const Cpu *cpu, uint64_t byte_address, bool is_write, unsigned el)
{
    enum { LOADS = 3, STORES = 4 };
    for (int n = 0; n < WATCHPOINTS; n++) {
        uint64_t control = cpu->sys.reg[SYS_DBGWCR0_EL1 + n];
        if (bit(control, is_write ? STORES : LOADS) && level_matches(control, el) &&
            state_matches(cpu, control) &&
            watches_byte(cpu, control, cpu->sys.reg[SYS_DBGWVR0_EL1 + n], byte_address))
            return n;
    }
    return -1;
}

/* DBGVCR has a bit for each word of three tables. */
bool vector_catch_matches(const Cpu *cpu)
{
    enum { MONITOR_TABLE = 8, NON_SECURE_TABLE = 24, TABLE_BYTES = 32 };
    const SystemState *sys = &cpu->sys;
    uint64_t caught = sys->reg[SYS_DBGVCR32_EL2];
    uint32_t pc = cpu->regs.pc, table = pc & -TABLE_BYTES, word = pc % TABLE_BYTES / 4;
    if (!caught || !regime_is_aarch32(cpu) || pc % 4)
        return false;
    uint32_t base = bit(sctlr_for(cpu, sys->el), SCTLR_V) ? 0xffff0000 : sys->reg[SYS_VBAR_EL1];
    bool has_two_states = sys->reset_el == 3;
    if (table == base && bit(caught, word + (has_two_states && !is_secure(cpu) ? NON_SECURE_TABLE : 0)))
        return true;
    return sys->secure_bank && table == (uint32_t)sys->reg[SYS_VBAR_EL3] && bit(caught, word + MONITOR_TABLE);
}
