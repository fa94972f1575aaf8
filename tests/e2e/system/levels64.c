/* From EL3: returns to each level, calls upward, and the traps of SCR, HCR and CPTR. */
#include "attempt.h"

enum { NS = 1, HCE = 1 << 8, SCR_RW = 1 << 10, SCR = NS | HCE | SCR_RW | 0x30 };
#define HCR (UINT64_C(1) << 31)

int main(void)
{
    install_vectors();
    printf("EL%lu\n", READ("CurrentEL") >> 2);
    show("EL1 before SCR.RW", 0, CODE("nop"), EL1);
    WRITE("scr_el3", SCR);
    show("EL1 before HCR.RW", 0, CODE("nop"), EL1);
    WRITE("hcr_el2", HCR);
    WRITE("cptr_el2", 0x33ff);
    WRITE("cnthctl_el2", 3);
    WRITE("sp_el1", 0x1110);
    WRITE("sp_el2", 0x2220);
    WRITE("vmpidr_el2", 0x80000007);
    SHOW(EL2, "mov x0, sp", 0);
    SHOW(EL1, "mov x0, sp", 0);
    SHOW(EL1, "mrs x0, mpidr_el1", 0);
    SHOW(EL2, "mrs x0, mpidr_el1", 0);
    SHOW(EL2, "mrs x0, scr_el3", 0);
    SHOW(EL1, "hvc #0x12", 0);
    SHOW(EL2, "hvc #0x12", 0);
    SHOW(EL1, "smc #0x34", 0);
    SHOW(EL2, "smc #0x34", 0);
    SHOW(EL0, "smc #0x34", 0);
    SHOW(EL2, "ldp x0, x1, [x0]", 0x0b000000);
    SHOW(EL1, "msr cntfrq_el0, x0", 0);
    WITH("scr_el3", HCE, EL1, "hvc #0");
    WITH("scr_el3", NS, EL2, "nop");
    WITH("scr_el3", NS, EL1, "mrs x0, cntps_ctl_el1");
    WITH("scr_el3", 1 << 12, EL2, "wfi");
    WITH("cptr_el3", 1 << 10, EL1, "fmov d0, x0");
    WITH("cptr_el2", 1 << 10, EL0, "fmov d0, x0");
    WITH("cptr_el2", 1u << 31, EL1, "mrs x0, cpacr_el1");
    WITH("cnthctl_el2", 1, EL1, "mrs x5, cntpct_el0");
    WITH("hcr_el2", 1 << 13, EL1, "wfi");
    WITH("hcr_el2", 1 << 17, EL1, "mrs x0, clidr_el1");
    WITH("hcr_el2", 1 << 18, EL1, "mrs x0, id_aa64isar0_el1");
    WITH("hcr_el2", 1 << 19, EL1, "smc #9");
    WITH("hcr_el2", 1 << 22, EL1, "dc cisw, x0");
    WITH("hcr_el2", 1 << 25, EL1, "tlbi vmalle1");
    WITH("hcr_el2", 1 << 26, EL1, "msr ttbr0_el1, x0");
    WITH("hcr_el2", 1 << 27, EL0, "svc #5");
    WITH("hcr_el2", 1 << 27, EL1, "nop");
    WITH("hcr_el2", 1 << 28, EL1, "dc zva, x0");
    WITH("hcr_el2", 1 << 30, EL1, "mrs x0, sctlr_el1");
    WITH("hcr_el2", 1 << 7 | 1 << 4, EL1 & ~0x80, "nop");

    /* EL1 in AArch32: MOV R0, SP; HVC #5. SP_svc is X19. */
    WRITE("hcr_el2", 0);
    uintptr_t guest = CODE(".word 0xe1a0000d, 0xe1400075");
    show("AArch32 EL1", guest,
         CODE("mov x19, #0x5550; msr elr_el2, x0; mov x0, #0x1d3\n"
              "msr spsr_el2, x0; eret"),
         EL2);
    return outcome.result != 0x5550;
}
