/* From AArch32's Secure state: Monitor and Hyp modes, and the Non-secure copies of registers. Snippets start
 * in Monitor mode. */
#include "monitor32.h"

int main(void)
{
    asm(".arch_extension virt; .arch_extension sec");
    install_vectors();
    WRITE("0, %0, c13, c0, 4", 0x5ec);
    SHOW(SVC, "smc #0", 0);
    SHOW(SVC, "hvc #0", 0);
    SHOW(SVC, "mrc p15, 0, r0, c1, c1, 0", 1);
    SHOW(MON, DOWN("mov r1, #7; mcr p15, 0, r1, c13, c0, 4", "0x1d3") "mrc p15, 0, r0, c13, c0, 4", NS);
    SHOW(SVC, "mrc p15, 0, r0, c13, c0, 4", 0);
    SHOW(MON, DOWN("", "0x1d3") "mrc p15, 0, r0, c1, c1, 0", NS);
    SHOW(MON, DOWN("", "0x1d3") "smc #0", NS);
    SHOW(MON, DOWN("", "0x1d3") "hvc #3", NS);
    SHOW(MON, DOWN("", "0x1d3") "hvc #3", NS | HCE);
    SHOW(MON, DOWN("", "0x1da") "hvc #4", NS | HCE);
    SHOW(MON, DOWN("", "0x1da") "udf #0", NS | HCE);
    SHOW(MON,
         DOWN("", "0x1da") "adr r1, 2f; msr elr_hyp, r1; mov r1, #0xdf" T_BIT "; msr spsr_fsxc, r1; eret; 2:",
         NS);
    SHOW(MON, DOWN("mov r1, #0xf00000; mcr p15, 0, r1, c1, c0, 2", "0x1d3") "vmov s0, r0", NS);
    WRITE("0, %0, c1, c1, 2", 0xc00);
    SHOW(MON, DOWN("mov r1, #0xf00000; mcr p15, 0, r1, c1, c0, 2", "0x1d3") "vmov s0, r0", NS);
    SHOW(MON, DOWN(HCR("1 << 26"), "0x1d3") "mcr p15, 0, r5, c3, c0, 0", NS);
    SHOW(MON, DOWN(HCR("1 << 13"), "0x1d3") "wfi", NS);
    return 0;
}
