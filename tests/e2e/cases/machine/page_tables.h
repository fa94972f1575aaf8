/* Translation with 64-bit descriptors and 4 KiB pages. RAM is one block at its own address. level2 maps from
 * 0x80000000, and level3 maps the first 2 MiB of that. */
#pragma once

#include "../../common/system_registers.h"

/* Descriptors of Normal, shareable memory with the access flag set. */
enum { BLOCK = 0x701, PAGE = 0x703, TABLE = 3, READ_ONLY = 0x80, ACCESS_FLAG = 0x400 };

static _Alignas(4096) uint64_t level1[512], level2[512], level3[512];

static inline void flush_tlb(void)
{
#ifdef __aarch64__
    asm volatile("dsb sy; tlbi vmalle1; dsb sy; isb" : : : "memory");
#else
    WRITE(TLBIALL, 0);
    asm volatile("dsb; isb");
#endif
}

static inline void mmu_on(void)
{
    enum { SCTLR_M = 1, SCTLR_A = 2, SCTLR_WXN = 1 << 19 };
    level1[1] = 0x40000000 | BLOCK;
    level1[2] = (uintptr_t)level2 | TABLE;
    level2[0] = (uintptr_t)level3 | TABLE;
#ifdef __aarch64__
    enum { STRICTNESS = SCTLR_A | SCTLR_WXN };
    WRITE("mair_el1", 0xff);
    WRITE("tcr_el1", 0x80993519); /* 39-bit addresses */
    WRITE("ttbr0_el1", level1);
#else
    enum { SCTLR_UWXN = 1 << 20, STRICTNESS = SCTLR_A | SCTLR_WXN | SCTLR_UWXN };
    WRITE(TTBCR, 0x80003500); /* long descriptors */
    WRITE(MAIR0, 0xff);
    WRITE64(TTBR0_64, (uintptr_t)level1);
#endif
    flush_tlb();
    WRITE(SCTLR, (READ(SCTLR) & ~STRICTNESS) | SCTLR_M);
}
