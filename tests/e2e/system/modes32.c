/* AArch32's modes: status registers, banked registers, and each way to return from an exception. */
#include "attempt.h"

uint32_t words[24];

static void dump(const char *name)
{
    printf("%s:", name);
    for (unsigned i = 0; i < 8; i++)
        printf(" %lx", words[i]), words[i] = 0;
    printf("\n");
}

/* Leaves a return frame in r1 and r2 that leads to the label 1, in System mode with N set. */
#define FRAME "adr r1, 1f; mrs r2, cpsr; orr r2, r2, #0x80000000; orr r2, r2, #0x1f; orr r2, r2, r0; "
#define LANDING "; udf #0; .balign 4; 1: "
#define ON_STACK "ldr sp, =words + 32; "

int main(void)
{
    asm(".arch_extension virt; .arch_extension sec");
    install_vectors();
    SHOW(SVC, "msr APSR_nzcvq, r0; mrs r0, apsr", 0xffffffff);
    SHOW(USR, "msr APSR_g, r0; mrs r0, apsr", 0xff7fffff);
    SHOW(SVC, "msr cpsr_c, r0; mrs r0, apsr", 0xb2);
    SHOW(SVC, "msr cpsr_x, r0", 0);
    SHOW(SVC, "cpsie af, #0x17", 0);
    SHOW(SVC, "cpsie aif; cpsid f", 0);
    SHOW(USR, "cpsie aif", 0);
    SHOW(ABT, "mov r1, #0; msr spsr_fsxc, r1; msr spsr_fc, r0; mrs r0, spsr", 0x900f01d0);
    SHOW(USR, "mrs r0, spsr", 0);
    SHOW(SVC, "msr r9_fiq, r0; cps #0x11; mov r0, r9", 0x99);
    SHOW(FIQ, "msr r10_usr, r0; cps #0x13; mov r0, r10", 0x1010);
    SHOW(SVC, "msr sp_irq, r0; cps #0x12; mov r0, sp", 0x1300);
    SHOW(UND, "mov lr, r0; cps #0x13; mrs r0, lr_und", 0x1400);
    SHOW(SVC, "msr spsr_abt, r0; cps #0x17; mrs r0, spsr", 0x200001d3);
    SHOW(SVC, "mrs r0, sp_svc", 0);
    SHOW(USR, "mrs r0, sp_svc", 0);
    SHOW(SVC, "mrs r0, sp_mon", 0);
    SHOW(SVC, "smc #0", 0);
    SHOW(USR, "hvc #0", 0);
    SHOW(SVC, "mrc p15, 3, r0, c9, c7, 3", 0);
    SHOW(SVC, "mcr p15, 0, r0, c0, c0, 0", 0);
    SHOW(SVC, "mcr p15, 0, r0, c13, c0, 2; mrc p15, 0, APSR_nzcv, c13, c0, 2", 0x50000000);
    SHOW(USR, "mrrc p15, 1, r0, r1, c14", 0);
    SHOW(USR, "mcr p15, 0, r0, c7, c10, 5", 0);
    SHOW(SVC, "mov r1, #7; mcrr p15, 3, r0, r1, c14; mrrc p15, 3, r1, r0, c14", 0);
    SHOW(SVC, "vmsr fpscr, r0; vmrs APSR_nzcv, fpscr; vmrs r0, fpscr; mov r1, #0; vmsr fpscr, r1",
         0x67c0009f);
    SHOW(USR, "vmrs r0, mvfr0", 0);
    SHOW(SVC, "ldr r0, [r0]", 0x0b000000);
    SHOW(SVC, "yield; sevl; wfe; dbg #0; clrex; dmb ish; dsb; isb", 0);
    show("fetch from nowhere", 0, 0x0b000000, SVC);

    SHOW(IRQ, FRAME "msr spsr_fsxc, r2; add lr, r1, #4; subs pc, lr, #4" LANDING, THUMB);
    SHOW(IRQ, FRAME "msr spsr_fsxc, r2; mov lr, r1; eret" LANDING, THUMB);
    SHOW(IRQ, FRAME ON_STACK "push {r1, r2}; rfeia sp!" LANDING "mrs r0, sp_irq; ldr r1, =words; sub r0, r1",
         THUMB);
    SHOW(IRQ, FRAME ON_STACK "push {r1, r2}; add sp, #8; rfedb sp" LANDING, THUMB);
    words[0] = words[1] = words[6] = words[7] = 0;
    SHOW(IRQ, "msr sp_und, r0; mov lr, #5; msr spsr_fsxc, lr; srsia sp!, #0x1b; srsia sp, #0x1b; mov r0, #0",
         words);
    dump("srs");
#ifndef __thumb__
    SHOW(IRQ,
         FRAME ON_STACK
         "msr spsr_fsxc, r2; mov r2, r1; mov r1, #9; push {r1, r2}; ldm sp!, {r0, pc}^" LANDING,
         0);
    SHOW(IRQ, FRAME ON_STACK "stmib sp, {r1, r2}; rfeib sp" LANDING, 0);
    words[6] = words[7] = 0;
    SHOW(SYS,
         "mov r8, #8; mov sp, #13; mov lr, #14; cps #0x11; mov r8, #1; stmib r0, {r8, sp, lr}^; mov r0, #0",
         words);
    dump("stm ^");
    words[0] = 0x80, words[1] = 0xd0;
    SHOW(FIQ, "ldm r0, {r8, sp}^; cps #0x1f; add r0, r8, sp", words);
#endif
    words[0] = 0x11223344;
    SHOW(SVC, "setend be; ldr r1, [r0]; strh r1, [r0, #4]; setend le; mov r0, r1", words);
    SHOW(SVC, "ldr r0, [r0, #4]", words);

    /* With SCTLR.TE the vectors are T32: this table's Undefined entry clears TE and calls the usual one. */
    SHOW(SVC,
         "mrc p15, 0, r3, c12, c0, 0; adr r1, 1f; mcr p15, 0, r1, c12, c0, 0\n"
         "mrc p15, 0, r1, c1, c0, 0; orr r2, r1, #1 << 30; mcr p15, 0, r2, c1, c0, 0; isb; udf #0\n"
         ".balign 32; 1: .word 0; .hword 0xee01, 0x1f10, 0xee0c, 0x3f10, 0xf3bf, 0x8f6f, 0xdf01",
         0);
    return 0;
}
