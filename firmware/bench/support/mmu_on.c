/* Linked into an A64 kernel, this makes it run with the MMU on and RAM mapped to itself in 4 KiB pages. */
#include <stdint.h>

enum { PAGE = 4096, ENTRIES = 512, REGION = ENTRIES * PAGE, RAM_BASE = 0x40000000 };
enum { TABLE = 3, NORMAL_PAGE = 0x703 /* accessed, inner shareable, attribute 0 */ };
enum { SCTLR_MMU_AND_CACHES = 0x1005, MAIR_WRITE_BACK = 0xff };
#define TCR_39_BITS_4K_GRANULE 0x80993519

typedef struct {
    _Alignas(PAGE) uint64_t entry[ENTRIES];
} Table;

static Table level1, level2, level3[8];

extern char __data_start[], __bss_end[], __stack[];

static void map(uintptr_t start, uintptr_t end)
{
    static unsigned tables_used;
    for (uintptr_t region = start & -(uintptr_t)REGION; region < end; region += REGION) {
        Table *pages = &level3[tables_used++];
        level2.entry[region / REGION % ENTRIES] = (uintptr_t)pages | TABLE;
        for (unsigned i = 0; i < ENTRIES; i++)
            pages->entry[i] = (region + i * PAGE) | NORMAL_PAGE;
    }
}

__attribute__((constructor)) static void mmu_on(void)
{
    level1.entry[RAM_BASE / REGION / ENTRIES] = (uintptr_t)&level2 | TABLE;
    map(RAM_BASE, RAM_BASE + REGION);
    map((uintptr_t)__data_start, (uintptr_t)__bss_end);
    map((uintptr_t)__stack - REGION, (uintptr_t)__stack);

    uint64_t control;
    __asm__ volatile("mrs %0, sctlr_el1" : "=r"(control));
    __asm__ volatile("msr mair_el1, %0; msr tcr_el1, %1; msr ttbr0_el1, %2\n"
                     "dsb sy; tlbi vmalle1; dsb sy; isb\n"
                     "msr sctlr_el1, %3; isb"
                     :
                     : "r"((uint64_t)MAIR_WRITE_BACK), "r"((uint64_t)TCR_39_BITS_4K_GRANULE), "r"(&level1),
                       "r"(control | SCTLR_MMU_AND_CACHES)
                     : "memory");
}
