/* FPEXC.EN and CPACR.cp10 make FP and SIMD instructions undefined; FPEXC itself obeys only CPACR. */
#include "try.h"

#define FPEXC(v) "mov r2, #" #v "; vmsr fpexc, r2"
#define CPACR(v) "mov r2, #" #v "; mcr p15, 0, r2, c1, c0, 2; isb"
#define DISABLED(name, insn, arg) TRY("en 0 " name, FPEXC(0), insn, FPEXC(0x40000000), arg)

int main(void)
{
    static uint16_t data[16];
    install_vectors();
    DISABLED("vfma.f16", "vfma.f16 s0, s1, s2", 0);
    DISABLED("vmin.s16", "vmin.s16 d0, d1, d2", 0);
    DISABLED("fpscr", "vmrs r0, fpscr", 0);
    printf("en reads %u\n", DISABLED("fpexc", "vmrs r0, fpexc", -1) >> 30 & 1);
    printf("base moved by %u\n", DISABLED("vld4", "vld4.16 {d0-d3}, [r0]!", data) - (uintptr_t)data);
    TRY("cp10 denied vmla.f16", CPACR(0), "vmla.f16 s0, s1, s2", CPACR(0xf00000), 0);
    TRY("cp10 denied fpexc", CPACR(0), "vmrs r0, fpexc", CPACR(0xf00000), 0);
    TRY("cp10 PL1 only, at PL1", CPACR(0x500000), "vmla.f16 s0, s1, s2", CPACR(0xf00000), 0);
    TRY("cp10 PL1 only, at PL0", CPACR(0x500000) "; cps #0x10", "vmla.f16 s0, s1, s2; svc #0",
        CPACR(0xf00000), 0);
    return 0;
}
