/* What a real TLB may still hold, so that --strict can tell when a guest has left out a TLBI. No access is
 * ever translated by it. */
#pragma once

#include "isa/system/mmu/mmu.h"

enum { MAX_USED_TRANSLATIONS = 8192 };

/* The mapping of a page or block, as it was when the guest first used it. */
typedef struct UsedTranslation {
    uint64_t key; /* its address, with its size and regime in the low bits */
    uint64_t physical;
    uint64_t first_lookup; /* the address of descriptors[0] */
    uint64_t descriptors[4];
    uint16_t asid, vmid;
    uint8_t privileged, user, attributes;
    bool is_global, is_manager;
} UsedTranslation;

/* Plain data, which starts as zeros. */
typedef struct UsedTranslations {
    uint64_t sizes; /* a bit for each Walk.size_bits that there may be */
    unsigned count;
    UsedTranslation entries[MAX_USED_TRANSLATIONS]; /* in order of key */
} UsedTranslations;

/* How much of it a checkpoint must copy. */
INLINE size_t used_translations_size(const UsedTranslations *used)
{
    return offsetof(UsedTranslations, entries) + used->count * sizeof(UsedTranslation);
}

/* An access, and what the tables now say of it. */
typedef struct TranslatedAccess {
    uint64_t address;
    AccessKind kind;
    unsigned el; /* whose permissions apply */
    const Walk *walk;
} TranslatedAccess;

/* Returns an earlier translation that no TLBI has removed, and by which the access would end differently. If
 * there is none, it remembers this one and returns null. */
const UsedTranslation *find_stale_translation(Cpu *cpu, TranslatedAccess access);
_Noreturn void halt_at_stale_translation(Cpu *cpu, TranslatedAccess access, const UsedTranslation *stale);
/* Does what the TLB operation with this encoding must do at the least. */
void invalidate_used_translations(Cpu *cpu, uint32_t encoding, uint64_t operand);
