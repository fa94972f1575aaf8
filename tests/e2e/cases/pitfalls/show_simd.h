/* SHOW runs an instruction with d, n and m in SIMD registers 0, 1 and 2 and `controls` in the FPCR. It then
 * prints register 0 and the cumulative flags. */
#pragma once

#include <stdio.h>

enum { FZ16 = 1 << 19, RP = 1 << 22, RM = 2 << 22, FZ = 1 << 24, DN = 1 << 25 };

/* clang-format off */
#ifdef __aarch64__
/* The upper halves start as ones, to show whether the instruction clears them. */
#define SHOW(insn, controls, d, n, m) do { \
    unsigned long long v[6] = {d, ~0ull, n, ~0ull, m, ~0ull}, flags = controls; \
    asm volatile("ld1 {v0.2d-v2.2d}, [%[v]]; msr fpcr, %[f]; msr fpsr, xzr;" insn ";" \
                 "mrs %[f], fpsr; msr fpcr, xzr; str q0, [%[v]]" \
                 : [f] "+&r"(flags) : [v] "r"(v) : "v0", "v1", "v2", "memory"); \
    printf("%016llx%016llx flags %08llx  %s [%s]\n", v[1], v[0], flags, insn, #controls); \
} while (0)
#else
#define SHOW(insn, controls, d, n, m) do { \
    unsigned long long v[3] = {d, n, m}; \
    unsigned flags = controls; \
    asm volatile("vldm %[v], {d0-d2}; vmsr fpscr, %[f];" insn ";" \
                 "vmrs %[f], fpscr; vmsr fpscr, %[zero]; vstr d0, [%[v]]" \
                 : [f] "+&r"(flags) : [v] "r"(v), [zero] "r"(0) : "d0", "d1", "d2", "cc", "memory"); \
    printf("%016llx flags %08x  %s [%s]\n", v[0], flags & 0x0800009f, insn, #controls); \
} while (0)
#endif
/* clang-format on */
