/* Keeps the TLB and the blocks true to the translation tables. The slow path walks the tables at every load
 * and store, and blocks and cached fetches must agree with it. So a translation is forgotten as soon as one
 * of its descriptors is written, TLBI or not. */
#pragma once

#include "isa/system/mmu/mmu.h"

/* Physical pages that are 1 GiB apart share a slot, which costs only time. */
enum { TABLE_PAGE_SLOTS = 1 << 18 };

typedef struct TablePage {
    uint32_t generation;   /* the next two are stale unless this is TablePages.generation + 1 */
    uint32_t other_stores; /* since a watched descriptor was last written */
    uint16_t watched;      /* how many descriptors in it a cached translation may have come from */
    uint32_t opened_in;    /* Tlb.store_flushes when it was last opened to fast stores */
} TablePage;

/* A page is followed in parts, because AArch32's second-level tables are this small. */
enum { TABLE_PART_BYTES = 1024, TABLE_PARTS = PAGE_BYTES / TABLE_PART_BYTES };

typedef struct TablePart {
    uint64_t origin;   /* the virtual address that its first descriptor translates */
    uint8_t span_bits; /* as in Lookup; 0 if none is watched */
    uint8_t descriptor_size;
    bool is_ambiguous; /* it has been walked for other addresses too */
    /* A bit for each word at which a watched descriptor starts, and for each that blocks rely on. */
    uint64_t watched[TABLE_PART_BYTES / 4 / 64], leads_to_code[TABLE_PART_BYTES / 4 / 64];
} TablePart;

/* It starts as zeros. */
typedef struct TablePages {
    uint32_t generation;
    bool may_miss_stores; /* a page with watched descriptors has been opened */
    TablePage pages[TABLE_PAGE_SLOTS];
    TablePart parts[TABLE_PAGE_SLOTS][TABLE_PARTS];
} TablePages;

/* Call this before the outcome of a walk for `address` is cached, by the TLB or by blocks. */
void watch_descriptors(Cpu *cpu, const Walk *walk, uint64_t address, bool for_blocks);
/* For when nothing is cached any more. */
void stop_watching_descriptors(Cpu *cpu);
/* Whether something cached may be out of date, so that a TLBI or a new TTBR must forget everything. */
bool translations_may_be_stale(const Cpu *cpu);

/* Whether stores to a page may go unseen, until tlb_close_to_stores(). */
bool open_to_fast_stores(Cpu *cpu, uint64_t physical);
bool may_be_open_to_stores(const Cpu *cpu, uint64_t physical);
/* Call one of these before every other store to RAM, which must lie within a page. The second refuses one
 * that could take away the running code, or its own mapping. */
void note_store_to_ram(Cpu *cpu, uint64_t physical, unsigned size);
bool note_store_in_block(Cpu *cpu, uint64_t address, uint64_t physical, unsigned size);
