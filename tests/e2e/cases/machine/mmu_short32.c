/* Short descriptors: sections and small pages, with translation, domain and permission faults. */
#include "try.h"

static uint32_t level1[4096] __attribute__((aligned(16384))), level2[256] __attribute__((aligned(1024)));

int main(void)
{
    volatile uint32_t *ram = (uint32_t *)0x44000000;
    ram[0] = 0xe12fff1e, ram[1] = 0x1234, ram[1025] = 0x5678; /* the first word is BX LR */
    install_vectors();
    for (unsigned i = 0x400; i < 0x500; i++)
        level1[i] = i << 20 | 0x1c0e;
    level1[0x800] = (uintptr_t)level2 | 1;
    level1[0x801] = 0x44000000 | 0x9c0e; /* read-only section */
    level1[0x802] = 0x44000000 | 0x1c2e; /* section in domain 1 */
    level2[0] = 0x44000000 | 0x07e;
    level2[1] = 0x44000000 | 0x27e; /* read-only */
    level2[2] = 0x44000000 | 0x04e; /* no access */
    level2[3] = 0x44000000 | 0x07f; /* XN */
    WRITE(TTBCR, 0);
    WRITE(TTBR0, level1);
    WRITE(DACR, 1); /* domain 0 is a client, the others have no access */
    WRITE(TLBIALL, 0);
    WRITE(SCTLR, (READ(SCTLR) & ~0x30180002) | 1);
    printf("read %x\n", LOAD("page", 0x80000004));
    printf("read %x\n", LOAD("section", 0x80101004));
    STORE("page", 0x80000008);
    printf("physical %x\n", (unsigned)ram[2]);
    STORE("read-only page", 0x80001010);
    STORE("read-only section", 0x80134560);
    LOAD("no access", 0x80002020);
    LOAD("domain", 0x80200040);
    LOAD("no page", 0x80005ffc);
    STORE("no section", 0xc0000000);
    JUMP("page", 0x80000000);
    JUMP("XN", 0x80003000);
    JUMP("no page, to T32", 0x80005003);
    return 0;
}
