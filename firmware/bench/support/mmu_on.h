/* Translation tables for the kernels that are linked with mmu_on.c. Both execution states use long
 * descriptors, 4 KiB pages and three levels. */
#ifndef MMU_ON_H
#define MMU_ON_H

#include <stdint.h>

enum { PAGE = 4096, ENTRIES = 512 };

/* The attributes of a page of normal memory. */
enum {
    KERNEL_PAGE = 0x703, /* accessed, inner shareable, attribute 0 */
    EL0_ACCESS = 1 << 6,
    READ_ONLY = 1 << 7,
    NOT_GLOBAL = 1 << 11,
    USER_PAGE = KERNEL_PAGE | EL0_ACCESS | NOT_GLOBAL,
};

/* The program has the second GiB. The third is free, and so in AArch64 is all the rest of 512 GiB. */
#define FREE_ADDRESSES ((uintptr_t)0x80000000)

typedef struct {
    _Alignas(PAGE) uint64_t entry[ENTRIES];
} Table;

/* The level 1 table that main() starts with. EL0 may read and run the program's code, but not its data. */
extern Table first_address_space;

/* A level 1 table that maps the program and nothing else. */
Table *new_address_space(void);

void switch_address_space(const Table *space, unsigned asid);

/* The level 3 descriptor of an address. Any table that is missing on the way is made. */
uint64_t *page_descriptor(Table *space, uintptr_t address);

static inline void map_page(Table *space, uintptr_t address, const void *frame, unsigned attributes)
{
    *page_descriptor(space, address) = (uintptr_t)frame | attributes;
    __asm__ volatile("dsb ishst; isb" : : : "memory");
}

#endif
