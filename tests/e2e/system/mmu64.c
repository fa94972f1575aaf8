/* AArch64 translation with each granule: every combination of permissions, and the kinds of fault. */
#include <string.h>

#include "attempt.h"

#define BIT(n) (UINT64_C(1) << (n))
#define WINDOW UINT64_C(0x123480000000)
#define UPPER UINT64_C(0xffff000000000000)

enum {
    TABLE = 3,
    PAGE = 3,
    BLOCK = 1,
    AF = 1 << 10,
    NOT_GLOBAL = 1 << 11,
    FRAME = 0x4c000000,
    POOL = 0x4d000000
};

static unsigned granule;
static uint64_t pool;

static uint64_t *new_table(void)
{
    pool += BIT(granule);
    return memset((void *)pool, 0, BIT(granule));
}

/* The descriptor for `address` at `level`, making any tables on the way. */
static uint64_t *entry(uint64_t *table, uint64_t address, unsigned level)
{
    for (unsigned at = granule == 16;; at++) {
        unsigned shift = granule + (3 - at) * (granule - 3);
        uint64_t *slot = table + ((address & (BIT(48) - 1)) >> shift & (BIT(granule - 3) - 1));
        if (at == level)
            return slot;
        if (!*slot)
            *slot = (uint64_t)new_table() | TABLE;
        table = (uint64_t *)(*slot & (BIT(48) - BIT(granule)));
    }
}

static uint64_t *new_address_space(void)
{
    uint64_t *root = new_table();
    for (uint64_t address = 0x40000000; address < 0x50000000; address += BIT(21))
        *entry(root, address, 2) = (address & -BIT(2 * granule - 3)) | AF | BLOCK;
    return root;
}

static void flush(void)
{
    asm volatile("dsb sy; tlbi vmalle1; dsb sy; isb" : : : "memory");
}

/* Prints the fault status, or -- for an access that was allowed. */
static void probe(uintptr_t code, uintptr_t pstate)
{
    attempt(WINDOW, code, pstate);
    if (outcome.syndrome >> 26 == 0x15)
        printf(" --");
    else
        printf(" %02lx", outcome.syndrome & 0x7f);
}

static void permissions(uint64_t *root)
{
    uint64_t *table = entry(root, WINDOW, 2), *page = entry(root, WINDOW, 3), plain = *table;
    const uintptr_t accesses[] = {CODE("ldr x0, [x0]"), CODE("str x0, [x0, #8]"), CODE("br x0")};
    for (uint64_t above = 0; above < 5; above++) {
        for (uint64_t bits = 0; bits < 16; bits++) {
            *table = plain | (above ? BIT(58 + above) : 0);
            *page = FRAME | AF | PAGE | (bits & 3) << 6 | bits >> 2 << 53;
            flush();
            printf("table %lx page %lx:", above, bits);
            for (unsigned i = 0; i < 3; i++)
                probe(accesses[i], EL1), probe(accesses[i], EL0);
            probe(accesses[0], EL1 | BIT(22));
            probe(CODE("sttr x0, [x0, #8]"), EL1);
            probe(CODE("sttr x0, [x0, #8]"), EL1 | BIT(23));
            printf("\n");
        }
    }
    *table = plain;
}

static void with_page(uint64_t *root, uint64_t descriptor)
{
    *entry(root, WINDOW, 3) = descriptor;
    flush();
    SHOW(EL1, "ldr w0, [x0]", WINDOW);
    SHOW(EL1, "at s1e1w, x0; isb; mrs x0, par_el1; and x0, x0, #~0x200", WINDOW);
}

static void two_address_spaces(uint64_t *root)
{
    uint64_t *other = new_address_space();
    *entry(root, WINDOW, 3) = FRAME | AF | PAGE | NOT_GLOBAL;
    *entry(other, WINDOW, 3) = (FRAME + 0x10000) | AF | PAGE | NOT_GLOBAL;
    flush();
    for (int round = 0; round < 4; round++) {
        WRITE("ttbr0_el1", round & 1 ? (uint64_t)root : (uint64_t)other | BIT(48));
        printf("ASID %d: %x %d\n", ~round & 1, *(volatile uint32_t *)WINDOW, ((int (*)(void))WINDOW + 64)());
    }
}

/* What EL1 has just used must not stay open to EL0, nor what EL0 has used to EL1 under PAN. */
static void changes_of_privilege(uint64_t *root)
{
    uintptr_t twice = CODE("ldr w1, [x0]; ldr w0, [x0]");
    *entry(root, WINDOW, 3) = FRAME | AF | PAGE;
    *entry(root, WINDOW + BIT(granule), 3) = FRAME | AF | PAGE | 1 << 6;
    flush();
    for (int round = 0; round < 2; round++) {
        show("shared at EL0", WINDOW + BIT(granule), twice, EL0);
        show("private at EL1", WINDOW, twice, EL1);
        show("private at EL0", WINDOW, twice, EL0);
        show("shared with PAN", WINDOW + BIT(granule), twice, EL1 | BIT(22));
    }
}

static void hardware_updates(uint64_t *root)
{
    uint64_t *page = entry(root, WINDOW, 3);
    for (uint64_t controls = 1; controls < 4; controls += 2) {
        WRITE("tcr_el1", READ("tcr_el1") ^ controls << 39);
        *page = FRAME | PAGE | 1 << 7 | BIT(51);
        flush();
        SHOW(EL1, "ldr w0, [x0]", WINDOW);
        printf("after a load %lx\n", *page);
        SHOW(EL1, "str w0, [x0, #8]", WINDOW);
        printf("after a store %lx\n", *page);
        WRITE("tcr_el1", READ("tcr_el1") ^ controls << 39);
    }
}

static void try_granule(unsigned bits, uint64_t tg0, uint64_t tg1)
{
    granule = bits, pool = POOL;
    uint64_t *root = new_address_space();
    printf("granule of %d bits\n", bits);
    WRITE("tcr_el1", 16 | tg0 << 14 | 16 << 16 | tg1 << 30 | BIT(33) | BIT(37));
    WRITE("ttbr0_el1", root);
    WRITE("ttbr1_el1", root);
    flush();
    WRITE("sctlr_el1", READ("sctlr_el1") | 1);
    if (bits == 12)
        permissions(root);
    with_page(root, 0);
    with_page(root, FRAME | AF | BLOCK);
    with_page(root, FRAME | PAGE);
    with_page(root, BIT(41) | AF | PAGE);
    with_page(root, 0x0b000000 | AF | PAGE);
    with_page(root, FRAME | AF | PAGE | 1 << 7);
    SHOW(EL1, "dc zva, x0", WINDOW + 0x1c8);
    with_page(root, FRAME | AF | PAGE | 3 << 8);
    SHOW(EL1, "ldr w0, [x0]", WINDOW | UPPER);
    SHOW(EL1, "ldr w0, [x0]", WINDOW | BIT(60));
    SHOW(EL1, "ldr w0, [x0]", (WINDOW | UPPER) ^ BIT(60));
    SHOW(EL1, "ldr w0, [x0]", WINDOW | BIT(50));
    SHOW(EL1, "ldr x0, [x0]", WINDOW + BIT(bits) - 4);
    SHOW(EL1, "str x0, [x0]; dc zva, x0; ldr x0, [x0]", WINDOW + 0x208);
    two_address_spaces(root);
    changes_of_privilege(root);
    hardware_updates(root);
    uintptr_t misaligned = CODE("ldr x0, [x0]");
    WRITE("sctlr_el1", READ("sctlr_el1") | 2);
    attempt(0x11, misaligned, EL1);
    WRITE("sctlr_el1", READ("sctlr_el1") & ~2);
    report("misaligned and unmapped", misaligned);

    /* A table that points to itself is its own page in the end. */
    uint64_t *loop = new_table();
    loop[0] = (uint64_t)loop | AF | TABLE;
    WRITE("ttbr1_el1", loop);
    flush();
    SHOW(EL1, "ldr x0, [x0]", UPPER);
    WRITE("ttbr1_el1", 0x0b000000);
    flush();
    SHOW(EL1, "ldr x0, [x0]", UPPER);
    WRITE("sctlr_el1", READ("sctlr_el1") & ~1);
}

int main(void)
{
    install_vectors();
    /* Each frame starts with an SVC, and has a function at 64 that returns the frame's number. */
    for (uint32_t frame = 0; frame < 2; frame++) {
        volatile uint32_t *code = (uint32_t *)FRAME + 0x4000 * frame;
        code[0] = 0xd4000001 | frame << 5, code[16] = 0x52800000 | frame << 5, code[17] = 0xd65f03c0;
    }
    WRITE("mair_el1", 0xff);
    try_granule(12, 0, 2);
    try_granule(14, 2, 1);
    try_granule(16, 1, 3);
    return 0;
}
