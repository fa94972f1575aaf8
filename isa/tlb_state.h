/* What a processor keeps of its translations. isa/system/mmu/tlb.h has the functions, and the section
 * "Memory" of docs/architecture.md the design. All of it starts as zeros. */
#pragma once

#include "fp/base.h"

enum { PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };

typedef enum AccessKind { ACCESS_READ, ACCESS_WRITE, ACCESS_FETCH, ACCESS_KINDS } AccessKind;

/* The controls that a kernel changes all the time. A change outdates only what depends on it. */
typedef struct TranslationContext {
    uint64_t roots[2]; /* TTBR0 and TTBR1, without their ASIDs */
    uint32_t dacr;
    bool pan;
} TranslationContext;

/* A set of those: a bit for each of the 16 domains, and then these. */
typedef uint32_t Dependencies;
enum { ON_TTBR0 = 1 << 16, ON_TTBR1 = 1 << 17, ON_PAN = 1 << 18 };

/* The first level, which handlers look in. No two pages of a 4 GiB range collide, and the host commits only
 * the parts that are touched. */
enum { TLB_ENTRIES = 1 << (32 - PAGE_BITS) };

/* The index already tells bits 31:13 of a page's address, so a privileged entry has ones there instead, and
 * EL0 does not match it. In the last two pages of each 4 GiB the bits are ones anyway. */
#define TLB_PRIVILEGED_TAG UINT64_C(0xffffe000)
enum { TLB_TAGGED_ENTRIES = TLB_ENTRIES - 2 };

typedef struct TlbTable {
    uint64_t pages[TLB_ENTRIES];    /* the last address of each, so that zero matches nothing, and the tag */
    uintptr_t offsets[TLB_ENTRIES]; /* host address minus virtual address */
} TlbTable;

/* The second level has the latest fills. It serves pages that collide in the first, stores that must be
 * looked at, and the slow path's fetches. */
enum { TLB_RECENT_ENTRIES = 1 << 10 };

typedef struct RecentPage {
    uint64_t key;
    uint8_t *host;
    uint64_t physical;
    bool is_guarded; /* from stores, because it holds code or descriptors */
} RecentPage;

/* Pages that were filled, and that are forgotten together. So forgetting costs no more than filling did. */
enum { TLB_MAX_FILLS = 1 << 17 };
typedef enum FillGroup { GROUP_LOWER, GROUP_UPPER, GROUP_OPEN_TO_EL0, FILL_GROUPS } FillGroup;

typedef struct FillList {
    unsigned count;
    Dependencies dependencies;
} FillList;

/* The translations of EL0, or those of the levels above it. */
typedef struct TlbView {
    TranslationContext context; /* in which they were made */
    Dependencies dependencies;  /* of all the lists */
    bool is_suspended;          /* some of them do not hold just now, so none is used */
    uint8_t suspended_misses;
    FillList lists[ACCESS_KINDS][FILL_GROUPS];
} TlbView;

/* Elements are of 1 to 16 bytes. */
enum { ELEMENT_SIZES = 5 };

/* The pages of most bare-metal programs all have the same offset. While the first level is flat, which means
 * that it admits only that offset, stitched code can start an access without waiting for its entry. */
typedef struct Flatness {
    uintptr_t offset;
    unsigned refusals; /* of pages with another */
    bool has_ended;
} Flatness;

/* After this many, the run loop ends the flatness, with the code that relies on it. */
enum { MAX_FLAT_REFUSALS = 1024 };

typedef struct Tlb {
    /* By element size, what is ORed into the address of an access's last byte to give its entry. Where
     * alignment is checked, it lacks the low bits that only an aligned access supplies. */
    uint64_t masks[ELEMENT_SIZES];
    uint64_t unprivileged_masks[ELEMENT_SIZES]; /* for LDTR and its kin */
    Flatness flatness;
    TranslationContext context; /* the current one */
    TlbView views[2];           /* by privilege */
    uint32_t store_flushes;     /* how often every page has been closed to fast stores */
    unsigned collisions;        /* in the first level */
    bool has_tagged_addresses;
    bool has_untagged_entries;        /* past TLB_TAGGED_ENTRIES */
    _Alignas(16) uint8_t joined[256]; /* the bytes of a load from two pages that are apart in the host */
    RecentPage recent[ACCESS_KINDS][TLB_RECENT_ENTRIES];
    TlbTable read, write;
    uint64_t filled[2][ACCESS_KINDS][FILL_GROUPS][TLB_MAX_FILLS]; /* the pages of each FillList */
} Tlb;

/* Virtual addresses from `first` to `last`, unless `last` is zero. */
typedef struct VirtualRange {
    uint64_t first, last;
} VirtualRange;

#define ALL_ADDRESSES ((VirtualRange){0, UINT64_MAX})

INLINE bool range_holds(VirtualRange range, uint64_t address)
{
    return range.last && address >= range.first && address <= range.last;
}

INLINE void widen_range(VirtualRange *range, VirtualRange by)
{
    if (!range->last || by.first < range->first)
        range->first = by.first;
    if (by.last > range->last)
        range->last = by.last;
}
