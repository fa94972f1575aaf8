/* The host's own condition flags. One instruction in five sets the guest's, and compilers take a dozen host
 * instructions to find what one gives. The slow path keeps to C, so that the tests compare the two. */
#pragma once

#include "isa/cpu.h"

typedef struct Sum {
    uint64_t value;
    Flags flags;
} Sum;

#ifdef __x86_64__

enum { HAS_HOST_FLAGS = true };

INLINE uint8_t host_nz(uint64_t result, bool sf)
{
    uint32_t ax;
    if (sf)
        __asm__("test %1, %1; lahf" : "=a"(ax) : "r"(result));
    else
        __asm__("test %k1, %k1; lahf" : "=a"(ax) : "r"(result));
    return ax >> 8;
}

#define SUM_BY(instruction, carry_if) \
    __asm__(instruction "; lahf" : [a] "+r"(a), "=a"(ax), carry_if(carry), "=@cco"(overflow) : [b] "re"(b))

INLINE Sum host_sum(uint64_t a, uint64_t b, bool subtract, bool sf)
{
    uint32_t ax;
    bool carry, overflow;
    if (subtract && sf)
        SUM_BY("sub %[b], %[a]", "=@ccnc");
    else if (subtract)
        SUM_BY("sub %k[b], %k[a]", "=@ccnc");
    else if (sf)
        SUM_BY("add %[b], %[a]", "=@ccc");
    else
        SUM_BY("add %k[b], %k[a]", "=@ccc");
    if (!sf && a > UINT32_MAX)
        __builtin_unreachable();
    return (Sum){a, {ax >> 8, carry, overflow}};
}

INLINE Flags host_comparison(uint64_t a, uint64_t b, bool sf)
{
    uint32_t ax;
    bool carry, overflow;
    if (sf)
        __asm__("cmp %4, %3; lahf" : "=a"(ax), "=@ccnc"(carry), "=@cco"(overflow) : "r"(a), "re"(b));
    else
        __asm__("cmp %k4, %k3; lahf" : "=a"(ax), "=@ccnc"(carry), "=@cco"(overflow) : "r"(a), "re"(b));
    return (Flags){ax >> 8, carry, overflow};
}

#else

enum { HAS_HOST_FLAGS = false };

/* Calls of these are compiled away. */
uint8_t host_nz(uint64_t result, bool sf);
Sum host_sum(uint64_t a, uint64_t b, bool subtract, bool sf);
Flags host_comparison(uint64_t a, uint64_t b, bool sf);

#endif
