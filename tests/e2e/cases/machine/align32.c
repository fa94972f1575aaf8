/* SCTLR.A, and the accesses that fault without it. DFAR is printed relative to the buffer. */
#include "try.h"

#define CHECKED(insn, offset)                                                              \
    TRY("A=1 " insn " at +" #offset,                                                       \
        "mrc p15, 0, r3, c1, c0, 0; orr r2, r3, #2; mcr p15, 0, r2, c1, c0, 0; isb", insn, \
        "mcr p15, 0, r3, c1, c0, 0; isb", origin + (offset))
#define ALWAYS(insn, offset) TRY("A=0 " insn " at +" #offset, "", insn, "", origin + (offset))

int main(void)
{
    static uint8_t data[128] __attribute__((aligned(64)));
    install_vectors();
    origin = (uintptr_t)data;
    CHECKED("ldrb r1, [r0]", 1);
    CHECKED("ldrh r1, [r0]", 1);
    CHECKED("ldr r1, [r0]", 2);
    CHECKED("str r1, [r0]", 3);
    CHECKED("vld4.16 {d0-d3}, [r0]", 2);
    CHECKED("vld4.16 {d0-d3}, [r0]", 1);
    CHECKED("vld1.32 {d0[1]}, [r0]", 2);
    printf("base +%u\n", CHECKED("ldr r1, [r0, #3]!", 0) - origin);
    ALWAYS("ldm r0, {r1, r2}", 2);
    ALWAYS("strd r2, r3, [r0]", 1);
    ALWAYS("ldrd r2, r3, [r0]", 4);
    ALWAYS("ldrex r1, [r0]", 14);
    ALWAYS("vldr s0, [r0]", 2);
    ALWAYS("vld4.16 {d0-d3}, [r0:64]", 8);
    ALWAYS("vld4.16 {d0-d3}, [r0:128]", 8);
    return 0;
}
