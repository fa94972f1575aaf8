/* AArch32 translation: short descriptors with domains, and long ones. */
#include "attempt.h"

#define WINDOW 0x90000000u

enum { FRAME = 0x4c000000, AFE = 1 << 29, SECTION = 2, FULL_ACCESS = 3 << 10 };

static uint32_t lower[4096] __attribute__((aligned(16384))), upper[4096] __attribute__((aligned(16384)));
static uint32_t pages[256] __attribute__((aligned(1024)));
static uint64_t level1[4] __attribute__((aligned(32)));
static uint64_t level2[512] __attribute__((aligned(4096))), level3[512] __attribute__((aligned(4096)));

static void probe_all(const char *name, unsigned number)
{
    const uintptr_t accesses[] = {CODE("ldr r0, [r0]"), CODE("str r0, [r0, #8]"), CODE("bx r0"),
                                  CODE("ldrt r1, [r0]")};
    WRITE(TLBIALL, 0);
    printf("%s %x:", name, number);
    for (unsigned i = 0; i < 7; i++) {
        attempt(WINDOW, accesses[i / 2], i & 1 ? USR : SVC);
        printf(" %03x", outcome.vector == 0x0c ? outcome.syndrome & ~0xf0 : outcome.syndrome);
    }
    WRITE("0, %0, c7, c8, 1", WINDOW + 0x123);
    uint32_t par = READ("0, %0, c7, c4, 0");
    printf(" PAR %lx\n", par & 1 ? par & 0x7f : par & 0xfffff002);
}

static void short_descriptors(void)
{
    uint32_t *first = &upper[WINDOW >> 20];
    for (uint32_t i = 0x400; i < 0x500; i++)
        lower[i] = i << 20 | FULL_ACCESS | SECTION;
    WRITE(TTBCR, 1);
    WRITE(TTBR0, lower);
    WRITE("0, %0, c2, c0, 1", upper);
    WRITE(DACR, 1 | 1 << 2 | 3 << 4);
    WRITE(SCTLR, READ(SCTLR) | 1);
    for (uint32_t bits = 0; bits < 32; bits++) {
        if ((bits & 7) == 4)
            continue;
        *first = FRAME | SECTION | 1 << 5 | (bits & 3) << 10 | (bits & 4) << 13 | (bits & 8) << 1 | bits >> 4;
        probe_all("section", bits);
        *first = (uint32_t)pages | 1 | 1 << 5 | bits >> 4 << 2;
        pages[0] = FRAME | 2 | (bits & 3) << 4 | (bits & 4) << 7 | (bits >> 3 & 1);
        probe_all("small page", bits);
    }
    for (uint32_t domain = 1; domain < 4; domain++) {
        *first = (uint32_t)pages | 1 | domain << 5;
        pages[0] = FRAME | 1 | 1 << 4 | 1 << 15;
        probe_all("large page in domain", domain);
    }
    *first = FRAME | SECTION | FULL_ACCESS | 1 << 18;
    probe_all("supersection", 0);
    WRITE(SCTLR, READ(SCTLR) | AFE);
    *first = FRAME | SECTION | 2 << 10;
    probe_all("access flag", 0);
    WRITE(TTBCR, 1 | 1 << 5);
    probe_all("PD1", 0);
    WRITE(SCTLR, READ(SCTLR) & ~(AFE | 1));
}

static void long_descriptors(void)
{
    enum { AF = 1 << 10, USER = 1 << 6 };
    level1[1] = 0x40000000 | AF | USER | 1;
    level1[2] = (uint32_t)level2 | 3;
    WRITE(TTBCR, 1u << 31 | 1 | 1 << 16);
    WRITE("0, %0, c10, c2, 0", 0xff);
    WRITE64("0, %Q0, %R0, c2", (uint32_t)level1);
    WRITE64("1, %Q0, %R0, c2", (uint32_t)&level1[2]);
    WRITE(TLBIALL, 0);
    WRITE(SCTLR, READ(SCTLR) | 1);
    for (uint64_t bits = 0; bits < 20; bits++) {
        level2[WINDOW >> 21 & 511] = (uint32_t)level3 | 3 | (bits < 16 ? 0 : UINT64_C(1) << (43 + bits));
        level3[0] = FRAME | AF | 3 | (bits < 16 ? (bits & 3) << 6 | bits >> 2 << 53 : USER);
        probe_all("long", bits);
    }
    level3[0] = UINT64_C(1) << 40 | AF | 3;
    probe_all("address size", 0);
}

int main(void)
{
    install_vectors();
    *(volatile uint32_t *)FRAME = 0xef000000; /* SVC */
    short_descriptors();
    long_descriptors();
    return 0;
}
