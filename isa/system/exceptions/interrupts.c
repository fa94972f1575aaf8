/* IRQ, FIQ and SError, physical and virtual: where each goes, and what masks it. */
#include "isa/system/exceptions/exceptions.h"
#include "isa/system/instructions.h"
#include "isa/system/pstate.h"

static const struct {
    HalfstepException kind;
    uint16_t mask;
    uint8_t to_el3, to_el2, virtual_pending; /* the bit of SCR, and the two of HCR */
} interrupts[] = {
    [INTERRUPT_IRQ] = {HALFSTEP_EXCEPTION_IRQ, PSTATE_I, SCR_IRQ, HCR_IMO, HCR_VI},
    [INTERRUPT_FIQ] = {HALFSTEP_EXCEPTION_FIQ, PSTATE_F, SCR_FIQ, HCR_FMO, HCR_VF},
    [INTERRUPT_SERROR] = {HALFSTEP_EXCEPTION_SERROR, PSTATE_A, SCR_EA, HCR_AMO, HCR_VSE},
};

static const Interrupt by_priority[] = {INTERRUPT_SERROR, INTERRUPT_FIQ, INTERRUPT_IRQ};

static bool el2_claims(const Cpu *cpu, Interrupt interrupt)
{
    return hcr_bit(cpu, interrupts[interrupt].to_el2) || hcr_bit(cpu, HCR_TGE);
}

/* The level that the physical interrupt is aimed at, or 0 for the usual one. */
static unsigned interrupt_level(const Cpu *cpu, Interrupt interrupt)
{
    if (scr_bit(cpu, interrupts[interrupt].to_el3))
        return 3;
    return cpu->sys.el < 3 && el2_claims(cpu, interrupt) ? 2 : 0;
}

/* Unlike EL3 in AArch64, Monitor mode can leave the mask to the Non-secure modes. */
static bool monitor_heeds_mask(const Cpu *cpu, Interrupt interrupt)
{
    if (is_secure(cpu))
        return true;
    return !el2_claims(cpu, interrupt) &&
           (interrupt == INTERRUPT_IRQ || scr_bit(cpu, interrupt == INTERRUPT_FIQ ? SCR_FW : SCR_AW));
}

bool interrupt_is_masked(const Cpu *cpu, Interrupt interrupt)
{
    unsigned el = cpu->sys.el, target = interrupt_level(cpu, interrupt);
    if (target > el && !(target == 3 && cpu->sys.highest_is_aarch32 && monitor_heeds_mask(cpu, interrupt)))
        return false;
    /* AArch64 leaves one that is aimed at a lower level pending; AArch32 takes it where it is. */
    if (el > 1 && target < el && !in_aarch32(cpu))
        return true;
    return cpu->sys.pstate & interrupts[interrupt].mask;
}

static bool physical_is_pending(const Cpu *cpu, Interrupt interrupt, bool even_if_masked)
{
    const SystemState *sys = &cpu->sys;
    bool is_asserted = interrupt == INTERRUPT_IRQ   ? sys->irq_line
                       : interrupt == INTERRUPT_FIQ ? sys->fiq_line
                                                    : sys->serror_is_pending;
    return is_asserted && (even_if_masked || !interrupt_is_masked(cpu, interrupt));
}

static bool is_virtualised(const Cpu *cpu, Interrupt interrupt)
{
    return cpu->sys.el < 2 && hcr_bit(cpu, interrupts[interrupt].to_el2) && !hcr_bit(cpu, HCR_TGE);
}

static bool virtual_is_pending(const Cpu *cpu, Interrupt interrupt, bool even_if_masked)
{
    return hcr_bit(cpu, interrupts[interrupt].virtual_pending) && is_virtualised(cpu, interrupt) &&
           (even_if_masked || !(cpu->sys.pstate & interrupts[interrupt].mask));
}

bool interrupt_is_pending(const Cpu *cpu, bool even_if_masked)
{
    for (Interrupt i = 0; i < COUNT(interrupts); i++)
        if (physical_is_pending(cpu, i, even_if_masked) || virtual_is_pending(cpu, i, even_if_masked))
            return true;
    return false;
}

uint32_t interrupt_status(const Cpu *cpu)
{
    uint32_t status = 0;
    for (Interrupt i = 0; i < COUNT(interrupts); i++)
        if (is_virtualised(cpu, i) ? virtual_is_pending(cpu, i, true) : physical_is_pending(cpu, i, true))
            status |= interrupts[i].mask;
    return status;
}

/* A physical SError has no syndrome. That of a virtual one is in the format of EL1's execution state. */
static uint32_t serror_syndrome(const Cpu *cpu, bool is_virtual)
{
    enum { IDS_AND_ISS = 0x1ffffff, AET_AND_EXT = 0xd000 };
    if (!is_virtual)
        return 0;
    return cpu->sys.reg[SYS_VSESR_EL2] & (level_uses_aarch32(cpu, 1) ? AET_AND_EXT : IDS_AND_ISS);
}

bool serror_is_due(const Cpu *cpu)
{
    return physical_is_pending(cpu, INTERRUPT_SERROR, false) ||
           virtual_is_pending(cpu, INTERRUPT_SERROR, false);
}

void clear_pending_serror(Cpu *cpu, bool is_virtual)
{
    SystemRegisterId hcr = in_aarch32(cpu) ? SYS_HCR : SYS_HCR_EL2;
    if (is_virtual)
        write_system_register(cpu, hcr, read_system_register(cpu, hcr) & ~(UINT64_C(1) << HCR_VSE));
    else
        cpu->sys.serror_is_pending = false;
}

static _Noreturn void enter_interrupt(Cpu *cpu, Interrupt interrupt, bool is_virtual)
{
    Exception exception = {.kind = interrupts[interrupt].kind,
                           .el = is_virtual ? 0 : interrupt_level(cpu, interrupt),
                           .is_virtual = is_virtual};
    if (interrupt == INTERRUPT_SERROR) {
        exception.class = CLASS_SERROR;
        exception.syndrome = serror_syndrome(cpu, is_virtual);
        exception.fault.type = FAULT_SERROR;
    }
    take_exception(cpu, exception, "an %s was taken", exception_name(exception.kind));
}

void raise_interrupt(Cpu *cpu, Interrupt interrupt)
{
    enter_interrupt(cpu, interrupt,
                    virtual_is_pending(cpu, interrupt, false) && !physical_is_pending(cpu, interrupt, false));
}

void take_pending_interrupt(Cpu *cpu)
{
    if (!interrupt_may_be_waiting(cpu))
        return;
    for (size_t i = 0; i < COUNT(by_priority); i++)
        if (physical_is_pending(cpu, by_priority[i], false))
            enter_interrupt(cpu, by_priority[i], false);
    for (size_t i = 0; i < COUNT(by_priority); i++)
        if (virtual_is_pending(cpu, by_priority[i], false))
            enter_interrupt(cpu, by_priority[i], true);
}

/* The value for DISR or VDISR. */
static uint32_t deferred_status(const Cpu *cpu, bool is_virtual)
{
    uint32_t status = UINT32_C(1) << 31 | serror_syndrome(cpu, is_virtual);
    Fault fault = {.type = FAULT_SERROR};
    if (!level_uses_aarch32(cpu, regime_of(cpu, cpu->sys.el)))
        return status;
    if (cpu->sys.el == 2)
        return status | long_fault_status(fault);
    return status | aarch32_fault_status(fault, bit(cpu->sys.reg[SYS_TCR_EL1], TTBCR_EAE));
}

void defer_serror(Cpu *cpu)
{
    if (!cpu_implements(cpu, FEATURE_RAS))
        return;
    for (int is_virtual = 0; is_virtual < 2; is_virtual++) {
        bool (*is_pending)(const Cpu *, Interrupt, bool) =
            is_virtual ? virtual_is_pending : physical_is_pending;
        if (is_pending(cpu, INTERRUPT_SERROR, true) && !is_pending(cpu, INTERRUPT_SERROR, false)) {
            cpu->sys.reg[is_virtual ? SYS_VDISR_EL2 : SYS_DISR_EL1] = deferred_status(cpu, is_virtual);
            clear_pending_serror(cpu, is_virtual);
        }
    }
}
