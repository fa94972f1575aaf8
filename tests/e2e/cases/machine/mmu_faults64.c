/* With 4 KiB granules, pages and blocks translate. Translation, access flag and permission faults give their
 * level and set FAR. */
#include "page_tables.h"
#include "try.h"

int main(void)
{
    volatile uint32_t *ram = (uint32_t *)0x44000000;
    ram[0] = 0xd65f03c0, ram[1] = 0x1234, ram[1025] = 0x5678; /* the first word is RET */
    install_vectors();
    level3[0] = 0x44000000 | PAGE;
    level3[1] = 0x44000000 | PAGE | READ_ONLY;
    level3[2] = 0x44000000 | (PAGE & ~ACCESS_FLAG);
    level3[3] = 0x44000000 | PAGE | 1ul << 53; /* PXN */
    level3[4] = 0x44000000 | BLOCK;            /* reserved at level 3 */
    level2[1] = 0x44000000 | BLOCK | READ_ONLY;
    mmu_on();
    printf("read %lx\n", LOAD("page", 0x80000004));
    printf("read %lx\n", LOAD("block", 0x80201004));
    STORE("page", 0x80000008);
    printf("physical %x\n", ram[2]);
    STORE("read-only page", 0x80001010);
    STORE("read-only block", 0x80234560);
    LOAD("access flag", 0x80002020);
    LOAD("reserved", 0x80004000);
    LOAD("no page", 0x80005ffc);
    STORE("no level 2", 0x80400000);
    LOAD("no level 1", 0xc0000000);
    LOAD("out of range", 1ul << 39);
    JUMP("page", 0x80000000);
    JUMP("PXN", 0x80003000);
    JUMP("no page", 0x80005000);
    return 0;
}
