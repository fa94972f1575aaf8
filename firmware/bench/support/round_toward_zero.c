/* Linked into an A64 kernel, this makes it run in a directed rounding mode. */
#include <stdint.h>

enum { FPCR_TOWARD_ZERO = 3 << 22 };

__attribute__((constructor)) static void round_toward_zero(void)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)FPCR_TOWARD_ZERO));
}
