/* Output through an uninitialised PL011, as tutorials do it, then PSCI SYSTEM_OFF: status 0, and nothing
 * after it. */
#include <stdint.h>

static long psci(uintptr_t function)
{
#ifdef __aarch64__
    register uintptr_t r asm("x0") = function;
    asm volatile("hvc #0" : "+r"(r) : : "x1", "x2", "x3", "memory");
#else
    register uintptr_t r asm("r0") = function;
    asm volatile(".arch_extension virt; hvc #0" : "+r"(r) : : "r1", "r2", "r3", "memory");
#endif
    return (int32_t)r;
}

static void put(const char *s)
{
    for (; *s; s++) {
        while (*(volatile uint32_t *)0x09000018 & 0x20) {
        } /* UARTFR.TXFF */
        *(volatile uint32_t *)0x09000000 = *s;
    }
}

int main(void)
{
    put("word writes\n");
    for (const char *s = "byte writes\n"; *s; s++)
        *(volatile char *)0x09000000 = *s;
    psci(0x84000008);
    put("still running\n");
    return 9;
}
