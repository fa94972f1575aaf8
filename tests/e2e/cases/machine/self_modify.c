/* A function in RAM is run until hot, rewritten with the required cache maintenance, and run again. */
#include <stdint.h>
#include <stdio.h>

static volatile uint32_t code[2] __attribute__((aligned(8)));

/* Makes code a function that returns its argument plus n. */
static unsigned (*emit(unsigned n))(unsigned)
{
    uintptr_t entry = (uintptr_t)code;
#ifdef __aarch64__
    code[0] = 0x11000000 | n << 10, code[1] = 0xd65f03c0;
    asm volatile("dc cvau, %0; dsb ish; ic ivau, %0; dsb ish; isb" : : "r"(code) : "memory");
#else
#ifdef __thumb__
    code[0] = 0x47703000 | n, entry |= 1;
#else
    code[0] = 0xe2800000 | n, code[1] = 0xe12fff1e;
#endif
    asm volatile(
        "mcr p15, 0, %0, c7, c11, 1; dsb; mcr p15, 0, %0, c7, c5, 1; mcr p15, 0, %0, c7, c5, 7; dsb; isb"
        :
        : "r"(code)
        : "memory");
#endif
    return (unsigned (*)(unsigned))entry;
}

int main(void)
{
    for (unsigned n = 1; n < 256; n = n * 3 + 1) {
        unsigned (*add)(unsigned) = emit(n), sum = 0;
        for (int i = 0; i < 1000; i++)
            sum = add(sum);
        printf("add %u: %u\n", n, sum);
    }
    return 0;
}
