/* Linked into an A64 kernel, this makes it run with subnormals flushed, as inference runtimes do. */
#include <stdint.h>

enum { FPCR_FZ16 = 1 << 19, FPCR_FZ = 1 << 24 };

__attribute__((constructor)) static void flush_to_zero(void)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)(FPCR_FZ | FPCR_FZ16)));
}
