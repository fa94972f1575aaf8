/* Each mode has its own SP, LR and SPSR; FIQ mode also has r8 to r12. */
#include <stdint.h>
#include <stdio.h>

#define SET(mode, n) \
    asm volatile("mov r0, #" #n "; cps #" #mode "; mov sp, r0; add lr, r0, #1; cps #0x13" : : : "r0")
#define SET_SPSR(mode, v) \
    asm volatile("mov r0, %0; cps #" #mode "; msr spsr_fsxc, r0; cps #0x13" : : "r"(v) : "r0")
#define GET(mode, insn)                                                                      \
    ({                                                                                       \
        unsigned v_;                                                                         \
        asm volatile("cps #" #mode "; " insn "; cps #0x13; mov %0, r0" : "=r"(v_) : : "r0"); \
        v_;                                                                                  \
    })
#define SHOW(name, mode)                                                              \
    printf(name " mode %02x sp %x lr %x spsr %08x\n", GET(mode, "mrs r0, cpsr") & 31, \
           GET(mode, "mov r0, sp"), GET(mode, "mov r0, lr"), GET(mode, "mrs r0, spsr"))

int main(void)
{
    SET(0x11, 0x100);
    SET(0x12, 0x200);
    SET(0x17, 0x300);
    SET(0x1b, 0x400);
    SET(0x1f, 0x500);
    SET_SPSR(0x11, 0x10000010);
    SET_SPSR(0x12, 0x20000093);
    SET_SPSR(0x17, 0x400f005f);
    SET_SPSR(0x1b, 0x88000130);
    SHOW("fiq", 0x11);
    SHOW("irq", 0x12);
    SHOW("abt", 0x17);
    SHOW("und", 0x1b);
    printf("sys sp %x lr %x\n", GET(0x1f, "mov r0, sp"), GET(0x1f, "mov r0, lr"));

    unsigned out[4] = {0};
    asm volatile("mov r0, %0; mov r8, #8; mov r12, #12; cps #0x11; mov r8, #0x88; mov r12, #0xcc\n"
                 "cps #0x12; str r8, [r0]; str r12, [r0, #4]\n"
                 "cps #0x11; str r8, [r0, #8]; str r12, [r0, #12]; cps #0x13"
                 :
                 : "r"(out)
                 : "r0", "r8", "r12", "memory");
    printf("irq r8 %x r12 %x, fiq r8 %x r12 %x\n", out[0], out[1], out[2], out[3]);
    return 0;
}
