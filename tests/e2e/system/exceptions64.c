/* Exceptions between EL0 and EL1 in AArch64, and the controls that cause them. */
#include "attempt.h"

static uint64_t scratch[16] __attribute__((aligned(64)));
static const long negative = -1;

static void el0_controls(void)
{
    SHOW(EL0, "msr daif, x0", 0x80);
    SHOW(EL0, "mrs xzr, ctr_el0", 0);
    SHOW(EL0, "dc civac, x0; mov x0, #1", scratch);
    SHOW(EL0, "ic ivau, x0; mov x0, #1", scratch);
    SHOW(EL0, "dc zva, x0; mov x0, #1", scratch);
    SHOW(EL0, "mrs x0, dczid_el0; and x0, x0, #0x10", 0);
    SHOW(EL0, "mrs x0, cntfrq_el0", 0);
    SHOW(EL0, "mrs x7, cntpct_el0", 0);
    SHOW(EL0, "msr cntv_cval_el0, x0; mrs x0, cntv_cval_el0", 77);
    SHOW(EL0, "mrs x0, cntp_ctl_el0", 0);
    SHOW(EL0, "mrs x1, pmccntr_el0", 0);
}

/* The snippets are A32 and T32 opcodes. */
static void aarch32_at_el0(void)
{
    enum { A32 = 0x1d0, T32 = 0x1f0 };
    show("A32 svc", 5, CODE(".word 0xe2800001, 0xef001234"), A32);
    printf("r0 %lu\n", outcome.result);
    show("T32 svc in an IT block", 0, CODE(".hword 0xbf1c, 0xdf07, 0xbf00, 0xbf00"), T32);
    show("A32 bkpt", 0, CODE(".word 0xe1200079"), A32);
    show("A32 load", 0x0b000000, CODE(".word 0xe5900000"), A32);
    show("A32 SCTLR", 0, CODE(".word 0xee110f10"), A32);
    show("A32 CNTVCT", 0, CODE(".word 0xec521f1e"), A32);
    show("A32 CNTFRQ", 0, CODE(".word 0xee1e3f10"), A32);
    show("A32 TPIDRURO", 0, CODE(".word 0xee1d0f70, 0xef000000"), A32);
    printf("r0 %lx\n", outcome.result);
}

int main(void)
{
    install_vectors();
    SHOW(EL1, "ldr x0, [x0]", 0x0b000000);
    SHOW(EL1, "strh w0, [x0]", 0x0b000002);
    SHOW(EL1, "mrs x0, s3_5_c9_c7_3", 0);
    SHOW(EL1, "msr s3_0_c0_c0_0, x0", 0);
    SHOW(EL1, "mrs x0, s3_0_c0_c7_7", 1);
    SHOW(EL1, "mrs x0, elr_el2", 0);
    SHOW(EL1, "smc #0", 0);
    SHOW(EL1, "hlt #1", 0);
    SHOW(EL1, "mov x1, x0; mov x0, #8; hlt #0xf000", &negative); /* SYS_ISERROR */
    SHOW(EL1, "brk #0x1234", 0);
    SHOW(EL0, "udf #7", 0);
    SHOW(EL1, "sysl x0, #0, c7, c5, #0", 0);
    SHOW(EL1, "dcps1", 0);
    SHOW(EL1, "dcps2", 0);
    SHOW(EL1, "dcps3", 0);
    SHOW(EL1, "drps", 0);
    SHOW(EL1, "msr spsel, #0; mov sp, x0; msr spsel, #1; mrs x0, sp_el0", 0x1230);
    SHOW(EL1, "msr spsel, #0; mrs x0, sp_el0", 0);
    SHOW(EL1, "msr nzcv, x0; mrs x0, nzcv", -1);
    SHOW(EL1, "msr pan, #1; msr uao, #1; mrs x0, pan", 0);
    SHOW(EL1, ".arch_extension ssbs; msr ssbs, #1; mrs x0, ssbs; msr ssbs, #0", 0);
    SHOW(EL1, "msr daifclr, #0xf; msr daifset, #0x5", 0);
    SHOW(EL0, "msr tpidr_el0, x0; mrs x1, tpidr_el0; add x0, x1, #1", 0x1122334455667788);
    SHOW(EL1, "stp x0, x0, [x0, #56]; dc zva, x0; ldp x1, x2, [x0, #56]; sub x0, x2, x0; add x0, x0, x1",
         scratch);
    SHOW(EL1, "yield; sevl; wfe; sev; wfe; esb; csdb; hint #25; hint #34; hint #127; clrex; dmb ish; isb", 3);
    SHOW(EL0, "msr spsel, #1", 0);
    SHOW(EL0, "tlbi vmalle1", 0);
    SHOW(EL0, "hlt #0xf000", 0);
    show("fetch from nowhere", 0, 0x0b000000, EL1);
    show("misaligned PC", 0, 0x40000002, EL1);
    show("return to EL2", 0, CODE("nop"), EL2);
    show("return to a reserved mode", 0, CODE("nop"), 0x600003c2);
    show("return to AArch32 EL1", 0, CODE("nop"), 0x1d3);

    WRITE("tpidrro_el0", 0x1122334455667788);
    WRITE("sctlr_el1", READ("sctlr_el1") & ~(1 << 16));
    SHOW(EL0, "wfi", 0);
    aarch32_at_el0();
    el0_controls();
    WRITE("sctlr_el1", READ("sctlr_el1") | 0x400c200);
    WRITE("cntkctl_el1", 0x303);
    WRITE("pmuserenr_el0", 1);
    el0_controls();

    scratch[0] = 0x0102030405060708;
    WRITE("sctlr_el1", READ("sctlr_el1") | 1 << 24);
    SHOW(EL0, "ldr w0, [x0]", scratch);
    SHOW(EL0, "ldr q0, [x0]; mov x0, v0.d[1]", scratch);
    WRITE("cpacr_el1", 1 << 20);
    SHOW(EL0, "fmov d0, x0", 0);
    SHOW(EL1, "fmov d0, x0", 0);

    make_an_interrupt_pending();
    SHOW(EL1, "wfi; mrs x0, isr_el1", 0);
    return 0;
}
