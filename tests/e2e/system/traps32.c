/* From AArch32's Secure state: the traps to Hyp and Monitor modes, SErrors, and what Monitor mode starts
 * with. */
#include "monitor32.h"

#define SET(name, value) "ldr r1, =" value "; mcr p15, " name "; "
#define FP_ON SET("0, r1, c1, c0, 2", "0xf00000") "isb; mov r1, #1 << 30; vmsr fpexc, r1; "
#define HCPTR(value) SET("4, r1, c1, c1, 2", value)
#define HSTR(value) SET("4, r1, c1, c1, 3", value)
#define NSACR "0, %0, c1, c1, 2"
#define NS_SVC "0x1d3"
#define HYP_MODE "0x1da"

enum { AW = 0x20, TWI = 1 << 12 };

int main(void)
{
    asm(".arch_extension virt; .arch_extension sec");
    install_vectors();
    WRITE(NSACR, 0xc00);
    UNLIKE_QEMU(SHOW(MON, DOWN(FP_ON HCPTR("0x3fff"), NS_SVC) "vadd.f32 s0, s0, s0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "vadd.i8 d0, d0, d0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "vld1.8 {d0}, [r0]", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "vmaxnm.f32 s0, s0, s0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "vmov.32 d0[1], r0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "vdup.32 d0, r0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", HYP_MODE) "vmov s0, r0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN(HCPTR("0xb3ff"), NS_SVC) "vmov s0, r0; vadd.i8 d0, d0, d0", NS));
    WRITE(NSACR, 0x8c00);
    UNLIKE_QEMU(SHOW(MON, DOWN(HCPTR("0x33ff"), NS_SVC) "vmov s0, r0; vadd.i8 d0, d0, d0", NS));
    WRITE(NSACR, 0);
    UNLIKE_QEMU(SHOW(MON, DOWN("", HYP_MODE) "vmov s0, r0", NS));
    WRITE(NSACR, 0xc00);

    SHOW(MON, DOWN(HCR("1 << 18"), NS_SVC) "vmrs r0, mvfr0", NS);
    SHOW(MON, DOWN(HCR("0") "; " HSTR("1 << 12"), NS_SVC) "mrc p15, 0, r0, c12, c0, 0", NS);
    SHOW(MON, DOWN(HSTR("0") HCR("0x120"), "0xd3") "nop", NS | AW);
    SHOW(MON, DOWN(HCR("0x120"), NS_SVC) "esb; mrc p15, 0, r0, c12, c1, 1", NS | AW);
    SHOW(MON, DOWN(HCR("0"), HYP_MODE) "mrc p15, 4, r0, c5, c1, 0; mrc p15, 4, r0, c1, c0, 3", NS);
    UNLIKE_QEMU(SHOW(SVC, "mrc p15, 4, r0, c1, c1, 0", 0));
    SHOW(SVC, "mrc p15, 0, r0, c1, c0, 3; mrc p15, 0, r0, c2, c0, 3; mrc p15, 0, r0, c9, c14, 4", 0);
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "wfi", NS | TWI));

    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "setpan #1; smc #0", NS));
    UNLIKE_QEMU(SHOW(MON, DOWN("", NS_SVC) "setpan #1; smc #0", 0));
    return 0;
}
