#include "isa/system/exceptions/traps.h"

#include "isa/system/control.h"
#include "isa/system/pstate.h"
#include "isa/system/registers/gic.h"

static const Trap allowed = {0};

static Trap el1_fp_trap(const Cpu *cpu, bool obeys_fpexc)
{
    const SystemState *sys = &cpu->sys;
    bool aarch32 = level_uses_aarch32(cpu, 1);
    unsigned enable = bits(sys->reg[SYS_CPACR_EL1], 21, 20), el = aarch32 ? 0 : 1;
    if (regime_of(cpu, sys->el) == 1) {
        if (enable == 0)
            return (Trap){aarch32 ? "CPACR.cp10 is 0" : "CPACR_EL1.FPEN is 0", el};
        if (enable == 2)
            return (Trap){aarch32 ? "CPACR.cp10 is 2" : "CPACR_EL1.FPEN is 2", el};
        if (enable == 1 && sys->el == 0)
            return (Trap){aarch32 ? "CPACR.cp10 is 1, which shuts out User mode"
                                  : "CPACR_EL1.FPEN is 1, which shuts out EL0",
                          el};
    }
    if (in_aarch32(cpu) && aarch32 && obeys_fpexc && !bit(sys->reg[SYS_FPEXC32_EL2], FPEXC_EN))
        return (Trap){"FPEXC.EN is 0", 0};
    return allowed;
}

Trap fp_trap(const Cpu *cpu, bool obeys_fpexc)
{
    const SystemState *sys = &cpu->sys;
    if (cpu->features & WITHOUT_FP)
        return (Trap){"this CPU lacks the fp feature", 0};
    Trap trap = el1_fp_trap(cpu, obeys_fpexc);
    if (trap.why)
        return trap;
    if (!is_secure(cpu) && !bit(sys->reg[SYS_NSACR], NSACR_CP10))
        return (Trap){"NSACR.cp10 is 0", 0};
    if (sys->el < 3 && el2_is_enabled(cpu) && bit(sys->reg[SYS_CPTR_EL2], CPTR_TFP))
        return (Trap){level_uses_aarch32(cpu, 2) ? "HCPTR.TCP10 is 1" : "CPTR_EL2.TFP is 1", 2};
    if (bit(sys->reg[SYS_CPTR_EL3], CPTR_TFP))
        return (Trap){"CPTR_EL3.TFP is 1", 3};
    return allowed;
}

void check_fp_access(Cpu *cpu, bool obeys_fpexc)
{
    Trap trap = fp_trap(cpu, obeys_fpexc);
    if (trap.why)
        raise_trap(cpu, trap, CLASS_FP_ACCESS, SYNDROME_ALWAYS | (in_aarch32(cpu) ? 0xa : 0), "FP");
}

void check_fp_enabled(Cpu *cpu)
{
    if (!(cpu->sys.block_flags & BLOCK_FP_ENABLED))
        check_fp_access(cpu, true);
}

/* An access check traps levels below `el` if any of the bits is set, or, for an enable, if none is. */
typedef struct TrapControl {
    uint8_t check, el;
    uint16_t id;
    bool is_enable;
    uint32_t bits;
    const char *why;
} TrapControl;

/* In order of priority. */
static const TrapControl controls[] = {
    {CHECK_MASKS, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_UMA, "SCTLR_EL1.UMA is 0"},
    {CHECK_CACHE_TYPE, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_UCT, "SCTLR_EL1.UCT is 0"},
    {CHECK_COHERENCY, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_UCI, "SCTLR_EL1.UCI is 0"},
    {CHECK_UNIFICATION, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_UCI, "SCTLR_EL1.UCI is 0"},
    {CHECK_ZERO, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_DZE, "SCTLR_EL1.DZE is 0"},
    {CHECK_WFI, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_NTWI, "SCTLR.nTWI is 0"},
    {CHECK_WFE, 1, SYS_SCTLR_EL1, true, 1 << SCTLR_NTWE, "SCTLR.nTWE is 0"},
    {CHECK_FREQUENCY, 1, SYS_CNTKCTL_EL1, true, 3, "CNTKCTL.EL0PCTEN and EL0VCTEN are 0"},
    {CHECK_PHYSICAL_COUNT, 1, SYS_CNTKCTL_EL1, true, 1 << 0, "CNTKCTL.EL0PCTEN is 0"},
    {CHECK_VIRTUAL_COUNT, 1, SYS_CNTKCTL_EL1, true, 1 << 1, "CNTKCTL.EL0VCTEN is 0"},
    {CHECK_VIRTUAL_TIMER, 1, SYS_CNTKCTL_EL1, true, 1 << 8, "CNTKCTL.EL0VTEN is 0"},
    {CHECK_PHYSICAL_TIMER, 1, SYS_CNTKCTL_EL1, true, 1 << 9, "CNTKCTL.EL0PTEN is 0"},
    {CHECK_PMU, 1, SYS_PMUSERENR_EL0, true, 0xf, "PMUSERENR is 0"},

    {CHECK_PHYSICAL_COUNT, 2, SYS_CNTHCTL_EL2, true, 1 << 0, "CNTHCTL.EL1PCTEN is 0"},
    {CHECK_PHYSICAL_TIMER, 2, SYS_CNTHCTL_EL2, true, 1 << 1, "CNTHCTL.EL1PCEN is 0"},
    {CHECK_FP_CONTROL, 2, SYS_CPTR_EL2, false, 1u << CPTR_TCPAC, "CPTR_EL2.TCPAC is 1"},
    {CHECK_PMU, 2, SYS_MDCR_EL2, false, 1 << 6, "MDCR_EL2.TPM is 1"},
    {CHECK_AUXILIARY, 2, SYS_HCR_EL2, false, 1 << HCR_TACR, "HCR.TACR is 1"},
    {CHECK_FEATURE_ID, 2, SYS_HCR_EL2, false, 1 << HCR_TID3, "HCR.TID3 is 1"},
    {CHECK_CACHE_ID, 2, SYS_HCR_EL2, false, 1 << HCR_TID2, "HCR.TID2 is 1"},
    {CHECK_CACHE_TYPE, 2, SYS_HCR_EL2, false, 1 << HCR_TID2, "HCR.TID2 is 1"},
    {CHECK_TLB, 2, SYS_HCR_EL2, false, 1 << HCR_TTLB, "HCR.TTLB is 1"},
    {CHECK_SET_WAY, 2, SYS_HCR_EL2, false, 1 << HCR_TSW, "HCR.TSW is 1"},
    {CHECK_COHERENCY, 2, SYS_HCR_EL2, false, 1 << HCR_TPC, "HCR.TPC is 1"},
    {CHECK_UNIFICATION, 2, SYS_HCR_EL2, false, 1 << HCR_TPU, "HCR.TPU is 1"},
    {CHECK_ZERO, 2, SYS_HCR_EL2, false, 1 << HCR_TDZ, "HCR.TDZ is 1"},
    {CHECK_WFI, 2, SYS_HCR_EL2, false, 1 << HCR_TWI, "HCR.TWI is 1"},
    {CHECK_WFE, 2, SYS_HCR_EL2, false, 1 << HCR_TWE, "HCR.TWE is 1"},

    {CHECK_FP_CONTROL, 3, SYS_CPTR_EL3, false, 1u << CPTR_TCPAC, "CPTR_EL3.TCPAC is 1"},
    {CHECK_PMU, 3, SYS_MDCR_EL3, false, 1 << 6, "MDCR_EL3.TPM is 1"},
    {CHECK_SECURE_TIMER, 3, SYS_SCR_EL3, true, 1 << SCR_ST, "SCR_EL3.ST is 0"},
    {CHECK_WFI, 3, SYS_SCR_EL3, false, 1 << SCR_TWI, "SCR.TWI is 1"},
    {CHECK_WFE, 3, SYS_SCR_EL3, false, 1 << SCR_TWE, "SCR.TWE is 1"},
};

Trap access_trap(const Cpu *cpu, AccessCheck check, bool is_write)
{
    unsigned el = cpu->sys.el;
    if (check == CHECK_NONE || el >= cpu->sys.highest_el + (check == CHECK_SECURE_TIMER ? 1u : 0u))
        return allowed;
    if (is_gic_check(check))
        return gic_trap(cpu, check);
    if (check == CHECK_SECURE_TIMER && !is_secure(cpu))
        return (Trap){"the processor is in Non-secure state", 0};
    if (check == CHECK_MEMORY_CONTROL && el == 1 && hcr_bit(cpu, is_write ? HCR_TVM : HCR_TRVM))
        return (Trap){is_write ? "HCR.TVM is 1" : "HCR.TRVM is 1", 2};
    for (const TrapControl *control = controls; control < controls + COUNT(controls); control++) {
        if (control->check != check || el >= control->el || control->el > cpu->sys.highest_el ||
            (control->el == 2 && !el2_is_enabled(cpu)))
            continue;
        if (((cpu->sys.reg[control->id] & control->bits) != 0) != control->is_enable)
            return (Trap){control->why, control->el};
    }
    return allowed;
}

void raise_trap(Cpu *cpu, Trap trap, ExceptionClass class, uint32_t syndrome, const char *what)
{
    /* Of the AArch32 levels, only Hyp mode is told what was trapped. */
    bool is_trap = trap.el == 2 || (trap.el && !level_uses_aarch32(cpu, trap.el));
    Exception exception = {.kind = HALFSTEP_EXCEPTION_UNDEFINED, .el = trap.el};
    if (is_trap)
        exception =
            (Exception){.kind = HALFSTEP_EXCEPTION_TRAP, .el = trap.el, .class = class, .syndrome = syndrome};
    take_exception(cpu, exception, "%s is disabled: %s", what, trap.why);
}
