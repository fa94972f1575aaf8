/* User mode: privileged instructions are undefined or ignored, and SVC is the way back. */
#include "try.h"

/* An instruction that completes reaches the SVC behind it, so it shows as vector 08. */
#define IN_USER(name, insn, arg) TRY(name, "cps #0x10", insn "; svc #0x77", "", arg)

int main(void)
{
    install_vectors();
    WRITE(TPIDRURW, 0x1111);
    asm volatile("cps #0x1f; mov sp, %0; cps #0x13" : : "l"(0x41234560));
    printf("sp %x\n", IN_USER("read sp", "mov r0, sp", 0));
    IN_USER("cpsie is ignored", "cpsie if", 0);
    IN_USER("cps is ignored", "cps #0x13", 0);
    IN_USER("msr writes only the flags", "msr cpsr_fc, r0", 0x50000013);
    IN_USER("read SCTLR", "mrc p15, 0, r0, c1, c0, 0", 0);
    IN_USER("write TPIDRURO", "mcr p15, 0, r0, c13, c0, 3", 0);
    IN_USER("read FPEXC", "vmrs r0, fpexc", 0);
    IN_USER("write TPIDRURW", "mcr p15, 0, r0, c13, c0, 2", 0x2222);
    printf("TPIDRURW %lx\n", READ(TPIDRURW));
    return 0;
}
