/* Linked into a kernel, this makes it run with the MMU on and the program mapped to itself in 4 KiB pages. */
#include "mmu_on.h"

#include <assert.h>

#include "bench.h"

enum { REGION = ENTRIES * PAGE, GIB = ENTRIES * REGION, RAM_BASE = 0x40000000, TABLE = 3 };
enum { SCTLR_MMU_AND_CACHES = 0x1005, MAIR_WRITE_BACK = 0xff };
#define TCR_39_BITS_4K_GRANULE 0x80993519
#define TTBCR_LONG_DESCRIPTORS 0x80803500

extern char __data_source_end[], __data_start[], __bss_end[], __stack[];

Table first_address_space;

static Table *new_table(void)
{
    static Table tables[40];
    static unsigned used;
    assert(used < COUNT(tables));
    return &tables[used++];
}

static Table *next_level(Table *table, uintptr_t index)
{
    uint64_t *entry = &table->entry[index % ENTRIES];
    if (!*entry)
        *entry = (uintptr_t)new_table() | TABLE;
    return (Table *)((uintptr_t)*entry - TABLE);
}

uint64_t *page_descriptor(Table *space, uintptr_t address)
{
    return &next_level(next_level(space, address / GIB), address / REGION)->entry[address / PAGE % ENTRIES];
}

Table *new_address_space(void)
{
    Table *space = new_table();
    space->entry[RAM_BASE / GIB] = first_address_space.entry[RAM_BASE / GIB];
    return space;
}

void switch_address_space(const Table *space, unsigned asid)
{
    uint64_t base = (uintptr_t)space | (uint64_t)asid << 48;
#ifdef __aarch64__
    __asm__ volatile("msr ttbr0_el1, %0; isb" : : "r"(base) : "memory");
#else
    __asm__ volatile("mcrr p15, 0, %Q0, %R0, c2; isb" : : "r"(base) : "memory");
#endif
}

static void map_to_itself(uintptr_t start, uintptr_t end, unsigned attributes)
{
    for (uintptr_t address = start & -(uintptr_t)PAGE; address < end; address += PAGE)
        *page_descriptor(&first_address_space, address) = address | attributes;
}

__attribute__((constructor)) static void mmu_on(void)
{
    map_to_itself(RAM_BASE, (uintptr_t)__data_source_end, KERNEL_PAGE | EL0_ACCESS | READ_ONLY);
    map_to_itself((uintptr_t)__data_start, (uintptr_t)__bss_end, KERNEL_PAGE);
    map_to_itself((uintptr_t)__stack - REGION, (uintptr_t)__stack, KERNEL_PAGE);

    uintptr_t control;
#ifdef __aarch64__
    __asm__ volatile("msr mair_el1, %0" : : "r"((uint64_t)MAIR_WRITE_BACK));
    __asm__ volatile("msr tcr_el1, %0" : : "r"((uint64_t)TCR_39_BITS_4K_GRANULE));
    switch_address_space(&first_address_space, 0);
    __asm__ volatile("dsb sy; tlbi vmalle1; dsb sy; isb; mrs %0, sctlr_el1" : "=r"(control) : : "memory");
    __asm__ volatile("msr sctlr_el1, %0; isb" : : "r"(control | SCTLR_MMU_AND_CACHES) : "memory");
#else
    __asm__ volatile("mcr p15, 0, %0, c2, c0, 2; isb" : : "r"(TTBCR_LONG_DESCRIPTORS));
    __asm__ volatile("mcr p15, 0, %0, c10, c2, 0" : : "r"(MAIR_WRITE_BACK));
    switch_address_space(&first_address_space, 0);
    __asm__ volatile("dsb sy; mcr p15, 0, r0, c8, c7, 0; dsb sy; isb" : : : "memory"); /* TLBIALL */
    __asm__ volatile("mrc p15, 0, %0, c1, c0, 0" : "=r"(control));
    __asm__ volatile("mcr p15, 0, %0, c1, c0, 0; isb" : : "r"(control | SCTLR_MMU_AND_CACHES) : "memory");
#endif
}
