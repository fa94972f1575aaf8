/* CPACR_EL1.FPEN traps FP, SIMD and FPCR accesses at EL1 when it is 00 or 10, with no side effects. */
#include "try.h"

#define FPEN(n) "mov x2, #" #n " << 20; msr cpacr_el1, x2; isb"

int main(void)
{
    static uint16_t data[32];
    install_vectors();
    TRY("fpen 0 fmadd", FPEN(0), "fmadd h0, h1, h2, h3", FPEN(3), 0);
    TRY("fpen 1 fmadd", FPEN(1), "fmadd h0, h1, h2, h3", FPEN(3), 0);
    TRY("fpen 2 fmadd", FPEN(2), "fmadd h0, h1, h2, h3", FPEN(3), 0);
    TRY("fpen 0 smin", FPEN(0), "smin v0.8h, v1.8h, v2.8h", FPEN(3), 0);
    TRY("fpen 0 fpcr", FPEN(0), "mrs x0, fpcr", FPEN(3), 0);
    TRY("fpen 0 fpsr", FPEN(0), "msr fpsr, xzr", FPEN(3), 0);
    TRY("fpen 0 integer", FPEN(0), "madd x0, x0, x0, x0", FPEN(3), 0);
    uintptr_t base = TRY("fpen 0 ld4", FPEN(0), "ld4 {v0.8h-v3.8h}, [x0], #64", FPEN(3), data);
    printf("base moved by %lu\n", base - (uintptr_t)data);
    return 0;
}
