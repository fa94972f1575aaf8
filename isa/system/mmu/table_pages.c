#include "isa/system/mmu/table_pages.h"

#include <string.h>

#include "isa/system/mmu/tlb.h"

/* A small table may share its page with busy variables, whose stores must not stay slow for ever. */
enum { MAX_OTHER_STORES = 1 << 16 };
/* Closing a page is costly, so one whose descriptors have all been written waits to see if it is still a
 * table. */
enum { STORES_BEFORE_REOPENING = 64 };

static unsigned slot_of(uint64_t physical)
{
    return physical / PAGE_BYTES % TABLE_PAGE_SLOTS;
}

static TablePart *part_of(TablePages *tables, uint64_t physical)
{
    return &tables->parts[slot_of(physical)][physical % PAGE_BYTES / TABLE_PART_BYTES];
}

/* Generation 0 is that of pages that have never been watched. */
static bool is_table(const TablePages *tables, const TablePage *page)
{
    return page->generation == tables->generation + 1;
}

static void watch_descriptor(Cpu *cpu, const Lookup *lookup, unsigned size_log2, uint64_t address,
                             bool for_blocks)
{
    TablePages *tables = cpu->table_pages;
    TablePage *page = &tables->pages[slot_of(lookup->address)];
    if (UNLIKELY(!is_table(tables, page))) {
        tlb_close_to_stores(cpu, lookup->address);
        *page = (TablePage){.generation = tables->generation + 1};
        memset(tables->parts[slot_of(lookup->address)], 0, sizeof tables->parts[0]);
    }
    TablePart *part = part_of(tables, lookup->address);
    unsigned offset = lookup->address % TABLE_PART_BYTES, word = offset / 4;
    uint64_t origin = ((address >> lookup->span_bits) - (offset >> size_log2)) << lookup->span_bits;
    if (UNLIKELY(part->origin != origin || part->span_bits != lookup->span_bits)) {
        part->is_ambiguous = false;
        for (unsigned i = 0; i < COUNT(part->watched); i++)
            part->is_ambiguous |= part->watched[i] != 0;
        part->origin = origin;
        part->span_bits = lookup->span_bits;
        part->descriptor_size = 1 << size_log2;
    }
    page->watched += !bit(part->watched[word / 64], word % 64);
    part->watched[word / 64] |= UINT64_C(1) << word % 64;
    part->leads_to_code[word / 64] |= (uint64_t)for_blocks << word % 64;
}

void watch_descriptors(Cpu *cpu, const Walk *walk, uint64_t address, bool for_blocks)
{
    for (unsigned i = 0; i < walk->lookup_count; i++)
        watch_descriptor(cpu, &walk->lookups[i], walk->format == FORMAT_SHORT ? 2 : 3,
                         sign_extend(address, 56), for_blocks);
}

void stop_watching_descriptors(Cpu *cpu)
{
    TablePages *tables = cpu->table_pages;
    if (!tables)
        return;
    tables->may_miss_stores = false;
    if (++tables->generation == UINT32_MAX) {
        memset(tables->pages, 0, sizeof tables->pages);
        tables->generation = 0;
    }
}

bool translations_may_be_stale(const Cpu *cpu)
{
    return cpu->used_translations || (cpu->table_pages && cpu->table_pages->may_miss_stores);
}

bool open_to_fast_stores(Cpu *cpu, uint64_t physical)
{
    TablePages *tables = cpu->table_pages;
    TablePage *page = &tables->pages[slot_of(physical)];
    if (is_table(tables, page)) {
        if (page->watched ? cpu->strict || page->other_stores < MAX_OTHER_STORES
                          : page->other_stores < STORES_BEFORE_REOPENING)
            return false;
        if (page->watched)
            tables->may_miss_stores = true;
        else
            page->generation = 0;
    }
    page->opened_in = cpu->tlb.store_flushes;
    return true;
}

bool may_be_open_to_stores(const Cpu *cpu, uint64_t physical)
{
    return cpu->table_pages->pages[slot_of(physical)].opened_in == cpu->tlb.store_flushes;
}

static VirtualRange range_of(const TablePart *part, unsigned offset)
{
    uint64_t first = part->origin + ((uint64_t)(offset / part->descriptor_size) << part->span_bits);
    return part->is_ambiguous ? ALL_ADDRESSES : (VirtualRange){first, first + ones(part->span_bits)};
}

/* `address` is null outside blocks. */
static bool note_store(Cpu *cpu, const uint64_t *address, uint64_t physical, unsigned size)
{
    TablePages *tables = cpu->table_pages;
    TablePage *page = &tables->pages[slot_of(physical)];
    if (!is_table(tables, page))
        return true;
    page->other_stores += page->other_stores < MAX_OTHER_STORES;
    for (uint64_t at = physical & -UINT64_C(8); at < physical + size; at += 4) {
        TablePart *part = part_of(tables, at);
        unsigned offset = at % TABLE_PART_BYTES, word = offset / 4;
        uint64_t mask = UINT64_C(1) << word % 64;
        if (!(part->watched[word / 64] & mask) || at + part->descriptor_size <= physical)
            continue;
        VirtualRange range = range_of(part, offset);
        bool moves_code = part->leads_to_code[word / 64] & mask;
        if (address && (moves_code || range_holds(range, sign_extend(*address, 56))))
            return false;
        tlb_flush_range(cpu, range);
        if (moves_code)
            widen_range(&cpu->remapped_code, range);
        part->watched[word / 64] &= ~mask;
        part->leads_to_code[word / 64] &= ~mask;
        page->watched--;
        page->other_stores = 0;
    }
    return true;
}

void note_store_to_ram(Cpu *cpu, uint64_t physical, unsigned size)
{
    note_store(cpu, NULL, physical, size);
}

bool note_store_in_block(Cpu *cpu, uint64_t address, uint64_t physical, unsigned size)
{
    return note_store(cpu, &address, physical, size);
}
