#include "sim/core/host.h"

#include <sys/mman.h>

void *host_reserve(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* A huge page would charge 2 MiB for each scattered touch. */
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void host_prefer_huge_pages(void *memory, size_t size)
{
    size_t skipped = -(uintptr_t)memory % HOST_HUGE_PAGE_BYTES;
    if (size >= skipped + HOST_HUGE_PAGE_BYTES)
        madvise((char *)memory + skipped, (size - skipped) & -(size_t)HOST_HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void host_release(void *memory, size_t size)
{
    if (memory)
        munmap(memory, size);
}

#ifdef __x86_64__

#include <xmmintrin.h>

bool host_has_simd_paths(void)
{
    /* Every processor with these has F16C, which not every compiler can ask about. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}

uint64_t host_enter_fp_mode(void)
{
    uint32_t mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK); /* to nearest, no flushing, no traps */
    return mode;
}

void host_restore_fp_mode(uint64_t mode)
{
    _mm_setcsr(mode);
}

#elif defined(__aarch64__)

bool host_has_simd_paths(void)
{
    return false;
}

uint64_t host_enter_fp_mode(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
    host_restore_fp_mode(0); /* to nearest, no flushing, no traps */
    return status << 32 | control;
}

void host_restore_fp_mode(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(mode & UINT32_MAX), "r"(mode >> 32) : "memory");
}

#else

bool host_has_simd_paths(void)
{
    return false;
}

uint64_t host_enter_fp_mode(void)
{
    return 0;
}

void host_restore_fp_mode(uint64_t mode)
{
    (void)mode;
}

#endif
