#include "isa/system/mmu/table_pages.h"

#include <string.h>

#include "isa/memory.h"
#include "isa/system/pstate.h"

/* A small table may share its page with busy variables, whose stores must not stay slow for ever. */
enum { MAX_OTHER_STORES = 1 << 16 };

static unsigned slot_of(uint64_t physical)
{
    return physical / PAGE_BYTES % TABLE_PAGE_SLOTS;
}

void watch_descriptors(Cpu *cpu, const Walk *walk)
{
    uint64_t words = walk->format == FORMAT_SHORT ? 1 : 3;
    for (unsigned i = 0; cpu->table_pages && i < walk->lookup_count; i++) {
        uint64_t address = walk->lookups[i].address;
        unsigned word = address % PAGE_BYTES / 4;
        TablePage *page = &cpu->table_pages->pages[slot_of(address)];
        cpu->table_pages->watched_words[slot_of(address)][word / 64] |= words << word % 64;
        if (!page->is_watched && page->writable_in == cpu->tlb.flush_count)
            tlb_flush(cpu);
        page->is_watched = true;
    }
}

/* Nothing that was cached outlasts a spell with the MMU off, so stores need no watching then. */
bool open_to_fast_stores(Cpu *cpu, uint64_t physical_page)
{
    TablePage *page = &cpu->table_pages->pages[slot_of(physical_page)];
    if (!cpu->sys.memory_view)
        return true;
    if (page->is_watched && (cpu->strict || page->other_stores < MAX_OTHER_STORES))
        return false;
    page->writable_in = cpu->tlb.flush_count;
    return true;
}

void note_store_to_ram(Cpu *cpu, uint64_t physical, unsigned size)
{
    TablePage *page = &cpu->table_pages->pages[slot_of(physical)];
    if (!cpu->sys.memory_view || !page->is_watched)
        return;
    uint64_t *watched = cpu->table_pages->watched_words[slot_of(physical)];
    for (unsigned offset = physical % PAGE_BYTES, word = offset / 4; 4 * word < offset + size; word++) {
        if (bit(watched[word / 64], word % 64)) {
            *page = (TablePage){0};
            memset(watched, 0, sizeof cpu->table_pages->watched_words[0]);
            return forget_translations(cpu);
        }
    }
    page->other_stores += page->other_stores < MAX_OTHER_STORES;
}
