/* From EL3: the traps of system registers, what is undefined, SErrors, and where debug exceptions go. */
#include "attempt.h"

enum { NS = 1, SCR = NS | 1 << 8 | 1 << 10 | 0x30, USER32 = 0x1d0, SVC32 = 0x1d3 };
enum { FMO = 1 << 3, IMO = 1 << 4, AMO = 1 << 5, VF = 1 << 6, VI = 1 << 7, VSE = 1 << 8, TGE = 1 << 27 };
#define RW (1ul << 31)
#define SVC_A32 ", 0xef000000"

static void identification(void)
{
    WITH("hcr_el2", 1 << 16, EL1, "mrs x0, revidr_el1");
    WITH("hcr_el2", 1 << 18, EL1, "mrs x0, mvfr0_el1");
    WITH("hcr_el2", 1 << 18, EL1, "mrs x0, s3_0_c0_c7_7");
    UNLIKE_QEMU(WITH("hcr_el2", 1 << 20, EL1, "mrs x0, s3_2_c15_c1_0"));
    WITH("hcr_el2", RW | 1 << 18, SVC32, ".word 0xeef70a10 /* vmrs r0, mvfr0 */");
    WITH("hcr_el2", RW | 1 << 15, SVC32, ".word 0xeef00a10 /* vmrs r0, fpsid */");
    WITH("hcr_el2", RW | 1 << 15, SVC32, ".word 0xeef00e10 /* mrc JIDR */");
    WITH("hcr_el2", RW | 1 << 18, SVC32, ".word 0xee100fd3 /* mrc p15, 0, r0, c0, c3, 6 */");
}

static void undefined(void)
{
    UNLIKE_QEMU(WITH("scr_el3", NS, EL3, "tlbi alle2"));
    WITH("scr_el3", NS, EL3, "at s1e2r, x0");
    WITH("scr_el3", NS, EL1, "mrs x0, lorc_el1");
    WITH("scr_el3", NS, EL1, "mrs x0, lorid_el1");
    WITH("scr_el3", 1 << 14, EL1, "mrs x0, lorc_el1");
    WITH("hcr_el2", 1ul << 35, EL1, "mrs x0, lorid_el1");
    WITH("hcr_el2", 1ul << 36, EL1, "mrs x0, erridr_el1");
    SHOW(EL3, "mrs x0, rvbar_el1", 0);
    SHOW(EL3, "mrs x0, rvbar_el2", 0);
    SHOW(EL3, "mrs x0, rvbar_el3", 0);
    UNLIKE_QEMU(SHOW(EL3, "mrs x0, rmr_el3", 0));
    UNLIKE_QEMU(SHOW(EL1, "msr errselr_el1, x0; mrs x0, errselr_el1", 1));
    UNLIKE_QEMU(WITH("sctlr_el1", 1 << 5, USER32, ".word 0xee070fba /* CP15DMB */" SVC_A32));
    WITH("scr_el3", NS | 1 << 10, SVC32, ".word 0xee110f11 /* mrc SCR */");
    WITH("hstr_el2", 1 << 13, USER32, ".word 0xee1d0f70 /* mrc TPIDRURO */");
    WRITE("hcr_el2", 0);
    WITH("hstr_el2", 1 << 2, SVC32, ".word 0xec510f02 /* mrrc TTBR0 */");
    WRITE("hcr_el2", RW);
}

static void floating_point(void)
{
    WITH("cpacr_el1", 3 << 20, USER32, ".word 0xee300a00 /* vadd.f32 s0, s0, s0 */");
    WITH("cptr_el2", 1 << 10, USER32, ".word 0xf2000800 /* vadd.i8 d0, d0, d0 */");
    WITH("cptr_el3", 1 << 10, EL2, "mrs x0, fpexc32_el2");
    WRITE("hcr_el2", RW | TGE);
    WITH("cpacr_el1", 3 << 20, EL0, "fmov d0, x0");
    WRITE("hcr_el2", RW);
}

static void monitors(void)
{
    WITH("mdcr_el2", 1 << 6, EL1, "mrs x0, pmuserenr_el0");
    WITH("mdcr_el3", 1 << 6, EL0, "mrs x0, pmuserenr_el0");
    UNLIKE_QEMU(WITH("mdcr_el2", 1 << 5, EL1, "mrs x0, pmcr_el0"));
    WITH("pmuserenr_el0", 14, EL0, "mrs x0, pmcr_el0");
    WITH("pmuserenr_el0", 2, EL0, "msr pmswinc_el0, x0; mrs x0, pmccntr_el0");
    WITH("pmuserenr_el0", 4, EL0, "mrs x0, pmccntr_el0; mrs x0, pmevcntr0_el0");
    WITH("pmuserenr_el0", 4, EL0, "msr pmccntr_el0, x0");
    WITH("pmuserenr_el0", 8, EL0, "msr pmselr_el0, x0; mrs x0, pmxevcntr_el0; msr pmxevcntr_el0, x0");
    printf("HPMN is N: %d\n", (READ("mdcr_el2") & 31) == (READ("pmcr_el0") >> 11 & 31));
    WITH("mdcr_el2", 4, EL1, "mrs x0, pmcr_el0; ubfx x0, x0, #11, #5");
}

static void debug(void)
{
    enum { TDE = 1 << 8, TDA = 1 << 9, TDOSA = 1 << 10, TDRA = 1 << 11, SDD = 1 << 16, STEPPED = 1 << 21 };
    WITH("mdcr_el2", TDA, EL1, "mrs x0, oslsr_el1; mrs x0, dbgbvr0_el1");
    WITH("mdcr_el2", TDOSA, EL1, "mrs x0, mdscr_el1; msr oslar_el1, x0");
    WITH("mdcr_el2", TDRA, EL1, "mrs x0, mdrar_el1");
    WITH("mdcr_el2", TDE, EL1, "mrs x0, mdscr_el1");
    UNLIKE_QEMU(WITH("mdcr_el3", TDA, EL2, "mrs x0, mdcr_el2"));
    WITH("mdcr_el3", TDOSA, EL1, "mrs x0, osdlr_el1");
    UNLIKE_QEMU(WITH("mdcr_el2", TDA, USER32, ".word 0xee100e11 /* mrc DBGDSCRint */"));
    UNLIKE_QEMU(WITH("mdcr_el2", TDRA, USER32, ".word 0xec510e01 /* mrrc DBGDRAR */"));
    WRITE("oslar_el1", 0);
    WRITE("mdscr_el1", 1);
    WITH("mdcr_el2", TDE, EL1 | STEPPED, "nop; nop");
    WITH("mdcr_el2", TDE, EL2 | STEPPED, "nop");
    WITH("hcr_el2", TGE, EL0 | STEPPED, "nop; nop");
    WRITE("scr_el3", SCR & ~NS);
    SHOW(EL0 | STEPPED, "nop; nop", 0);
    WITH("mdcr_el3", SDD, EL0 | STEPPED, "nop; nop");
    WRITE("scr_el3", SCR);
    WRITE("mdscr_el1", 0);
}

static void with_hcr(const char *name, uint64_t hcr, uintptr_t code, uintptr_t pstate)
{
    WRITE("hcr_el2", hcr);
    attempt(0, code, pstate);
    printf("VSE %d, ", (READ("hcr_el2") & VSE) != 0);
    WRITE("hcr_el2", RW);
    report(name, code);
}

#define WITH_HCR(hcr, pstate, text) with_hcr(#hcr ", " #pstate " " text, hcr, CODE(text), pstate)

static void virtual_interrupts(void)
{
    enum { A = 1 << 8 };
    WRITE("vsesr_el2", 0x1001234);
    WITH_HCR(RW | AMO | VSE, EL1 & ~A, "nop");
    WITH_HCR(RW | AMO | VSE, EL0 & ~A, "nop");
    WITH_HCR(RW | AMO | VSE, EL1, "nop; msr daifclr, #4; isb; nop");
    WITH_HCR(RW | VSE, EL1 & ~A, "mrs x0, isr_el1");
    WITH_HCR(RW | AMO | VSE, EL2 & ~A, "mrs x0, isr_el1");
    WITH_HCR(RW | AMO | VSE | IMO | VI | FMO | VF, EL1, "mrs x0, isr_el1");
    WITH_HCR(RW | AMO | VSE, EL1, "wfi");
    WITH_HCR(RW | AMO | VSE, EL1, "esb; mrs x0, disr_el1");
    WITH_HCR(RW, EL1, "esb; mrs x0, disr_el1");
}

static void table_walks(void)
{
    uint64_t sctlr = READ("sctlr_el1");
    WRITE("tcr_el1", 32);
    WRITE("ttbr0_el1", 0x0b000000);
    WRITE("sctlr_el1", sctlr | 1);
    SHOW(EL2, "at s1e1r, x0", 0x1000);
    WRITE("sctlr_el1", sctlr);
    UNLIKE_QEMU(WITH("hcr_el2", 1ul << 37, EL1, "mov x0, #0x0b000000; ldp x0, x1, [x0]"));
}

static void tagged_branches(void)
{
    WITH("tcr_el1", 1ul << 37, EL0, "adr x1, 1f; orr x1, x1, #1 << 60; br x1; 1: adr x0, .; lsr x0, x0, #56");
    WITH("tcr_el2", 1 << 20, EL2,
         "adr x1, 1f; orr x1, x1, #0xff << 56; blr x1; 1: adr x0, .; lsr x0, x0, #56");
    WITH("tcr_el3", 1 << 20, EL3,
         "mov x2, #99; 1: adr x30, 2f; orr x30, x30, #1 << 63; ret; 2: subs x2, x2, #1; b.ne 1b; adr x0, .; "
         "lsr x0, x0, #56");
}

int main(void)
{
    install_vectors();
    WRITE("scr_el3", SCR);
    WRITE("hcr_el2", RW);
    WRITE("cptr_el2", 0x33ff);
    WRITE("cpacr_el1", 3 << 20);
    identification();
    undefined();
    floating_point();
    monitors();
    debug();
    virtual_interrupts();
    table_walks();
    tagged_branches();
    return 0;
}
