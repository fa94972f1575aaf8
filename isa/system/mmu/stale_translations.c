#include "isa/system/mmu/stale_translations.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "isa/system/control.h"

/* The fields of UsedTranslation.key. The top byte of an address never tells two pages apart. */
enum { KEY_SIZE = 0x3f, KEY_REGIME = 6, KEY_SECURE = 8, ADDRESS_BITS = 56 };

static uint64_t base_of(uint64_t address, unsigned size_bits)
{
    return address & ones(ADDRESS_BITS) & ~ones(size_bits);
}

static uint64_t key_for(const Cpu *cpu, uint64_t address, unsigned size_bits)
{
    return base_of(address, size_bits) | is_secure(cpu) << KEY_SECURE |
           regime_of(cpu, cpu->sys.el) << KEY_REGIME | size_bits;
}

static uint16_t current_asid(const Cpu *cpu, TableFormat format)
{
    enum { TCR_A1 = 22, TCR_AS = 36 };
    const uint64_t *reg = cpu->sys.reg;
    if (format == FORMAT_SHORT)
        return (uint8_t)reg[SYS_CONTEXTIDR_EL1];
    uint16_t asid = reg[bit(reg[SYS_TCR_EL1], TCR_A1) ? SYS_TTBR1_EL1 : SYS_TTBR0_EL1] >> 48;
    return format == FORMAT_AARCH64 && bit(reg[SYS_TCR_EL1], TCR_AS) ? asid : (uint8_t)asid;
}

static uint16_t current_vmid(const Cpu *cpu)
{
    return cpu->sys.el < 2 && el2_is_enabled(cpu) ? cpu->sys.reg[SYS_VTTBR_EL2] >> 48 : 0;
}

/* The position of the first entry whose key is not below this one. */
static unsigned position_of(const UsedTranslations *used, uint64_t key)
{
    unsigned low = 0, high = used->count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (used->entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* When there is no room, the translation goes unchecked. */
static void remember(Cpu *cpu, uint64_t address, const Walk *walk)
{
    UsedTranslations *used = cpu->used_translations;
    if (used->count == MAX_USED_TRANSLATIONS)
        return;
    uint64_t key = key_for(cpu, address, walk->size_bits);
    UsedTranslation *entry = &used->entries[position_of(used, key)];
    memmove(entry + 1, entry, (used->entries + used->count++ - entry) * sizeof *entry);
    *entry = (UsedTranslation){
        .key = key,
        .physical = walk->physical & ~ones(walk->size_bits),
        .first_lookup = walk->lookups[0].address,
        .asid = current_asid(cpu, walk->format),
        .vmid = current_vmid(cpu),
        .privileged = walk->privileged,
        .user = walk->user,
        .attributes = walk->attributes,
        .is_global = walk->is_global,
        .is_manager = walk->is_manager,
    };
    for (unsigned i = 0; i < walk->lookup_count; i++)
        entry->descriptors[i] = walk->lookups[i].descriptor;
    used->sizes |= UINT64_C(1) << walk->size_bits;
}

/* The first lookup that no longer finds what it did, or null. */
static const Lookup *changed_lookup(const UsedTranslation *old, const Walk *walk)
{
    for (unsigned i = 0; i < walk->lookup_count; i++)
        if (walk->lookups[i].descriptor != old->descriptors[i])
            return &walk->lookups[i];
    return NULL;
}

static uint64_t old_physical(const UsedTranslation *old, uint64_t address)
{
    return old->physical | (address & ones(old->key & KEY_SIZE));
}

/* Software may go on using a page while it changes what does not matter to that use, before its TLBI. */
static bool would_end_differently(const Cpu *cpu, TranslatedAccess access, const UsedTranslation *old)
{
    const Walk *walk = access.walk;
    if (!changed_lookup(old, walk))
        return false;
    Walk cached = {.format = walk->format,
                   .privileged = old->privileged,
                   .user = old->user,
                   .is_manager = old->is_manager};
    bool pan = cpu->sys.pstate & PSTATE_PAN;
    bool faulted = access_fault(cpu, &cached, access.kind, access.el, pan).type;
    bool faults = access_fault(cpu, walk, access.kind, access.el, pan).type;
    if (faulted || faults)
        return faulted != faults;
    return walk->physical != old_physical(old, access.address) ||
           (access.kind != ACCESS_FETCH && walk->attributes != old->attributes);
}

const UsedTranslation *find_stale_translation(Cpu *cpu, TranslatedAccess access)
{
    const UsedTranslations *used = cpu->used_translations;
    const Walk *walk = access.walk;
    /* A kernel clears an access flag only for its statistics, and no TLB holds what DACR says. */
    if (!used || !walk->lookup_count || walk->fault.type == FAULT_ACCESS_FLAG ||
        walk->fault.type == FAULT_DOMAIN)
        return NULL;
    uint16_t asid = current_asid(cpu, walk->format), vmid = current_vmid(cpu);
    bool is_known = false;
    for (uint64_t sizes = used->sizes; sizes; sizes &= sizes - 1) {
        uint64_t key = key_for(cpu, access.address, lowest_bit(sizes));
        for (const UsedTranslation *old = &used->entries[position_of(used, key)];
             old < used->entries + used->count && old->key == key; old++) {
            if (old->vmid != vmid || (!old->is_global && old->asid != asid))
                continue;
            if (would_end_differently(cpu, access, old))
                return old;
            is_known = true;
        }
    }
    if (!is_known && !walk->fault.type)
        remember(cpu, access.address, walk);
    return NULL;
}

void halt_at_stale_translation(Cpu *cpu, TranslatedAccess access, const UsedTranslation *stale)
{
    static const char *const verbs[] = {
        [ACCESS_READ] = "load from", [ACCESS_WRITE] = "store to", [ACCESS_FETCH] = "fetch from"};
    const Walk *walk = access.walk;
    const Lookup *lookup = changed_lookup(stale, walk);
    char change[200];
    if (walk->lookups[0].address != stale->first_lookup)
        snprintf(change, sizeof change,
                 "%s now leads to the level %u descriptor at 0x%" PRIx64 " instead of that at 0x%" PRIx64,
                 system_registers[walk->root].name, walk->lookups[0].level, walk->lookups[0].address,
                 stale->first_lookup);
    else
        snprintf(change, sizeof change,
                 "the level %u descriptor at 0x%" PRIx64 " has changed from 0x%" PRIx64 " to 0x%" PRIx64,
                 lookup->level, lookup->address, stale->descriptors[lookup - walk->lookups],
                 lookup->descriptor);
    cpu_halt(cpu, HALFSTEP_STUCK_STALE_TRANSLATION,
             "stale translation: %s 0x%" PRIx64
             ", for which %s, but a TLBI that covers the address is missing, "
             "so hardware may still use the old mapping, to 0x%" PRIx64,
             verbs[access.kind], access.address, change, old_physical(stale, access.address));
}

/* What a TLB operation removes, in either security state and for any VMID. */
typedef struct TlbScope {
    unsigned regime; /* 0 for none */
    bool by_address, by_asid;
    uint64_t address;
    uint16_t asid;
} TlbScope;

/* The two execution states number their operations alike. */
static TlbScope scope_of(const Cpu *cpu, uint32_t encoding, uint64_t operand)
{
    enum { OP1_EL2 = 4, OP1_EL3 = 6, ALL_OF_EL1 = 4, ALL_OF_VMID = 6 };
    unsigned op1 = bits(encoding, 13, 11), crm = bits(encoding, 6, 3), op2 = bits(encoding, 2, 0);
    if (op1 == OP1_EL2 && crm % 4 == 0) /* stage 2 only */
        return (TlbScope){0};
    if (op2 == ALL_OF_EL1 || op2 == ALL_OF_VMID)
        return (TlbScope){.regime = 1};
    TlbScope scope = {
        .regime = op1 == OP1_EL3 ? 3 : 1 + (op1 == OP1_EL2),
        .by_address = op2 & 1,
        .by_asid = op2 % 4 == 1 || op2 == 2,
        .address = in_aarch32(cpu) ? operand : operand << PAGE_BITS,
        .asid = in_aarch32(cpu) ? (uint8_t)operand : operand >> 48,
    };
    return scope;
}

static bool is_within(const UsedTranslation *entry, const TlbScope *scope)
{
    unsigned size_bits = entry->key & KEY_SIZE;
    if (bits(entry->key, KEY_REGIME + 1, KEY_REGIME) != scope->regime ||
        (scope->by_address && base_of(scope->address, size_bits) != base_of(entry->key, size_bits)))
        return false;
    return !scope->by_asid || (entry->is_global ? scope->by_address : entry->asid == scope->asid);
}

void invalidate_used_translations(Cpu *cpu, uint32_t encoding, uint64_t operand)
{
    UsedTranslations *used = cpu->used_translations;
    if (!used)
        return;
    TlbScope scope = scope_of(cpu, encoding, operand);
    unsigned kept = 0;
    for (unsigned i = 0; i < used->count; i++)
        if (!is_within(&used->entries[i], &scope) && kept++ != i)
            used->entries[kept - 1] = used->entries[i];
    used->count = kept;
}
