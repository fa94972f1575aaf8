/* Keeps the TLB and the blocks true to the translation tables. The slow path walks the tables at every
 * access, so the fast path must forget a translation as soon as one of its descriptors is written, TLBI or
 * not. */
#pragma once

#include "isa/system/mmu/mmu.h"

/* Physical pages that are 1 GiB apart share a slot, which costs only time. */
enum { TABLE_PAGE_SLOTS = 1 << 18 };

typedef struct TablePage {
    bool is_watched;       /* some cached translation may have come from a descriptor in it */
    uint32_t other_stores; /* since then, to the rest of the page */
    uint32_t writable_in;  /* Tlb.flush_count when it was last opened to fast stores */
} TablePage;

/* It starts as zeros. */
typedef struct TablePages {
    TablePage pages[TABLE_PAGE_SLOTS];
    uint64_t watched_words[TABLE_PAGE_SLOTS][PAGE_BYTES / 4 / 64];
} TablePages;

/* Call this before the outcome of a walk is cached. It may flush the TLB. */
void watch_descriptors(Cpu *cpu, const Walk *walk);
/* Whether stores to a page may bypass the board until the next tlb_flush(). */
bool open_to_fast_stores(Cpu *cpu, uint64_t physical_page);
/* Call this for every other store to RAM, which must lie within a page. */
void note_store_to_ram(Cpu *cpu, uint64_t physical, unsigned size);
