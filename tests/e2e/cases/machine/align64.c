/* SCTLR_EL1.A checks each access against its element size. FAR is printed relative to the buffer. */
#include "try.h"

#define CHECKED(insn, offset)                                                                    \
    TRY(insn " at +" #offset, "mrs x3, sctlr_el1; orr x2, x3, #2; msr sctlr_el1, x2; isb", insn, \
        "msr sctlr_el1, x3; isb", origin + (offset))

int main(void)
{
    static uint8_t data[128] __attribute__((aligned(64)));
    install_vectors();
    origin = (uintptr_t)data;
    CHECKED("ldrb w1, [x0]", 1);
    CHECKED("ldrh w1, [x0]", 1);
    CHECKED("ldr w1, [x0]", 2);
    CHECKED("ldr w1, [x0]", 4);
    CHECKED("str x1, [x0]", 4);
    CHECKED("ldp x1, x2, [x0]", 8);
    CHECKED("ldr h0, [x0]", 3);
    CHECKED("str d0, [x0]", 4);
    CHECKED("ld4 {v0.8h-v3.8h}, [x0]", 2);
    CHECKED("ld4 {v0.8h-v3.8h}, [x0]", 1);
    CHECKED("st3 {v0.s-v2.s}[1], [x0]", 2);
    CHECKED("ld1r {v0.4s}, [x0]", 2);
    printf("base +%lu\n", CHECKED("ldr x1, [x0, #3]!", 0) - origin);
    TRY("ldxr at +12, unchecked", "", "ldxr x1, [x0]", "", origin + 12);
    return 0;
}
