/* AArch32's 32-bit descriptors. */
#include "isa/system/control.h"
#include "isa/system/mmu/mmu.h"
#include "isa/system/registers/registers.h"

/* The fields of a section or page descriptor, wherever it keeps them. */
typedef struct Leaf {
    uint64_t base;
    unsigned size_bits, ap, tex, cb;
    bool xn, pxn, is_shareable, is_not_global;
} Leaf;

enum { DOMAIN_CLIENT = 1, DOMAIN_MANAGER = 3 };

static Leaf section(Lookup *lookup)
{
    uint32_t entry = lookup->descriptor;
    bool is_super = bit(entry, 18);
    lookup->kind = is_super ? "supersection" : "section";
    return (Leaf){
        .base = is_super ? entry | bits(entry, 23, 20) << 32 | bits(entry, 8, 5) << 36 : entry,
        .size_bits = is_super ? 24 : 20,
        .ap = bit(entry, 15) << 2 | bits(entry, 11, 10),
        .tex = bits(entry, 14, 12),
        .cb = bits(entry, 3, 2),
        .xn = bit(entry, 4),
        .pxn = bit(entry, 0),
        .is_shareable = bit(entry, 16),
        .is_not_global = bit(entry, 17),
    };
}

static Leaf page(Lookup *lookup, bool pxn)
{
    uint32_t entry = lookup->descriptor;
    bool is_small = bit(entry, 1);
    lookup->kind = is_small ? "small page" : "large page";
    return (Leaf){
        .base = entry,
        .size_bits = is_small ? 12 : 16,
        .ap = bit(entry, 9) << 2 | bits(entry, 5, 4),
        .tex = is_small ? bits(entry, 8, 6) : bits(entry, 14, 12),
        .cb = bits(entry, 3, 2),
        .xn = bit(entry, is_small ? 0 : 15),
        .pxn = pxn,
        .is_shareable = bit(entry, 10),
        .is_not_global = bit(entry, 11),
    };
}

/* The memory type, in the form that a MAIR gives it. */
static uint8_t memory_attributes(const Cpu *cpu, const Leaf *leaf)
{
    enum { STRONGLY_ORDERED = 0x00, DEVICE = 0x04 };
    static const uint8_t policies[4] = {0x4, 0xf, 0xa,
                                        0xe}; /* none, write-back, write-through, no allocation */
    if (bit(cpu->sys.reg[SYS_SCTLR_EL1], SCTLR_TRE)) {
        uint64_t remap = cpu->sys.reg[SYS_MAIR_EL1] >> 2 * ((leaf->tex & 1) << 2 | leaf->cb);
        if (!bit(remap, 1))
            return bit(remap, 0) ? DEVICE : STRONGLY_ORDERED;
        return policies[bits(remap, 49, 48)] << 4 | policies[bits(remap, 33, 32)];
    }
    if (leaf->tex >= 4)
        return policies[leaf->tex & 3] << 4 | policies[leaf->cb];
    if (leaf->tex == 1)
        return leaf->cb == 0 ? 0x44 : 0xff;
    if (leaf->tex == 0 && leaf->cb >= 2)
        return policies[leaf->cb] * 0x11;
    return leaf->tex == 0 && leaf->cb == 0 ? STRONGLY_ORDERED : DEVICE;
}

static void finish(const Cpu *cpu, uint32_t address, const Leaf *leaf, Walk *walk)
{
    enum { R = MAY_READ, RW = MAY_READ | MAY_WRITE };
    static const uint8_t privileged[8] = {0, RW, RW, RW, 0, R, R, R}, user[8] = {0, 0, R, RW, 0, 0, R, R};
    walk->physical = (leaf->base & ~ones(leaf->size_bits)) | (address & ones(leaf->size_bits));
    walk->size_bits = leaf->size_bits;
    walk->privileged =
        privileged[leaf->ap] | (privileged[leaf->ap] && !leaf->xn && !leaf->pxn ? MAY_FETCH : 0);
    walk->user = user[leaf->ap] | (leaf->xn ? 0 : MAY_FETCH);
    walk->attributes = memory_attributes(cpu, leaf);
    walk->shareability = leaf->is_shareable ? 2 : 0;
    walk->is_global = !leaf->is_not_global;

    unsigned domain_access = cpu->sys.reg[SYS_DACR32_EL2] >> 2 * walk->fault.domain & 3;
    walk->is_manager = domain_access == DOMAIN_MANAGER;
    if (walk->is_manager)
        walk->privileged = walk->user = RW | MAY_FETCH;
    if (bit(cpu->sys.reg[SYS_SCTLR_EL1], SCTLR_AFE) && !(leaf->ap & 1))
        fail_walk(walk, FAULT_ACCESS_FLAG, "the descriptor's access flag is 0");
    else if (domain_access != DOMAIN_CLIENT && !walk->is_manager)
        fail_walk(walk, FAULT_DOMAIN, "DACR allows no access to its domain");
}

void walk_short_tables(Cpu *cpu, uint32_t address, Walk *walk)
{
    uint32_t ttbcr = cpu->sys.reg[SYS_TCR_EL1];
    bool upper = (uint64_t)address >> (32 - (ttbcr & 7));
    walk->root = upper ? SYS_TTBR1 : SYS_TTBR0;
    walk->fault.level = 1;
    if (bit(ttbcr, 4 + upper))
        return fail_walk(walk, FAULT_TRANSLATION, "TTBCR.PD0 or PD1 disables the tables for it");
    uint32_t table = cpu->sys.reg[underlying_register(walk->root)] & ~ones(upper ? 14 : 14 - (ttbcr & 7));
    Lookup *lookup = read_descriptor(cpu, walk, 1, 20, table, address >> 20);
    if (!lookup)
        return;
    uint32_t first = lookup->descriptor;
    if ((first & 3) == 1) {
        lookup->kind = "table";
        walk->fault.domain = bits(first, 8, 5);
        lookup = read_descriptor(cpu, walk, 2, 12, first & ~0x3ffu, bits(address, 19, 12));
        if (!lookup)
            return;
    }
    if ((lookup->descriptor & 3) == 0)
        return fail_walk(walk, FAULT_TRANSLATION, "the descriptor is invalid");
    Leaf leaf = lookup->level == 1 ? section(lookup) : page(lookup, bit(first, 2));
    if (leaf.size_bits == 20)
        walk->fault.domain = bits(first, 8, 5);
    finish(cpu, address, &leaf, walk);
}
