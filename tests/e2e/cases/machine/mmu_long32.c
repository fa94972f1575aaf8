/* Long descriptors: pages and blocks translate; faults report their level in the LPAE format. */
#include "page_tables.h"
#include "try.h"

int main(void)
{
    volatile uint32_t *ram = (uint32_t *)0x44000000;
    ram[0] = 0xe12fff1e, ram[1] = 0x1234, ram[1025] = 0x5678; /* the first word is BX LR */
    install_vectors();
    level3[0] = 0x44000000 | PAGE;
    level3[1] = 0x44000000 | PAGE | READ_ONLY;
    level3[2] = 0x44000000 | (PAGE & ~ACCESS_FLAG);
    level3[3] = 0x44000000 | PAGE | 1ull << 54; /* XN */
    level2[1] = 0x44000000 | BLOCK | READ_ONLY;
    mmu_on();
    printf("read %x\n", LOAD("page", 0x80000004));
    printf("read %x\n", LOAD("block", 0x80201004));
    STORE("page", 0x80000008);
    printf("physical %x\n", (unsigned)ram[2]);
    STORE("read-only page", 0x80001010);
    STORE("read-only block", 0x80234560);
    LOAD("access flag", 0x80002020);
    LOAD("no page", 0x80005ffc);
    STORE("no level 2", 0x80400000);
    LOAD("no level 1", 0xc0000000);
    JUMP("page", 0x80000000);
    JUMP("XN", 0x80003000);
    JUMP("no page", 0x80005000);
    return 0;
}
