#include "sim/core/blocks/cache.h"

#include <string.h>

#include "isa/integer/branch.h"
#include "isa/memory.h"
#include "isa/system/mmu/mmu.h"
#include "sim/core/host.h"
#include "sim/core/machine.h"
#include "sim/core/stitch/stitcher.h"

/* Reaching any of these, or MAX_OPS, flushes the cache. */
enum { MAX_BLOCKS = 1 << 20, MAX_CODE_PAGES = 1 << 14, BUCKETS = 1 << 19 };
/* There is one for each combination of block flags, in each execution state. */
enum { JUMP_CACHES = 2 * BLOCK_FLAG_COMBINATIONS };

typedef struct BlockKey {
    uint64_t address; /* with bit 0 set for T32 */
    uint8_t jump_cache, it_state;
} BlockKey;

/* Lists are linked by number: 0 for none, or 1 + an index. */
typedef struct Block {
    BlockKey key;
    const Op *ops;
    uint32_t page;
    uint32_t next_in_bucket, next_in_page;
} Block;

/* One mapping of a physical page that blocks were decoded from. */
typedef struct CodePage {
    uint64_t address, physical;
    bool privileged;
    bool is_attached; /* if not, nothing leads to its blocks, which wait for the mapping to come back */
    uint32_t next;    /* mapping of the same physical page, or free record */
    uint32_t blocks;
    uint32_t entries;                    /* the ops of other pages that are linked to its blocks */
    uint8_t decoded[PAGE_BYTES / 2 / 8]; /* a bit for each halfword */
} CodePage;

typedef struct OpPlace {
    uint32_t page, next_entry;
} OpPlace;

struct BlockStore {
    Stitcher stitcher; /* its code must be within 2 GiB of the ops */
    Op ops[MAX_OPS];
    OpInfo infos[MAX_OPS];
    OpPlace places[MAX_OPS];
    Block blocks[MAX_BLOCKS];
    uint32_t buckets[BUCKETS];
    CodePage pages[MAX_CODE_PAGES];
    uint32_t free_pages;
    JumpTarget jumps[JUMP_CACHES][JUMP_CACHE_ENTRIES];
    bool unverified[2]; /* by privilege: the mappings may have changed */
};

bool blocks_init(BlockCache *cache)
{
    cache->store = host_reserve(sizeof *cache->store);
    cache->stitcher = cache->store ? &cache->store->stitcher : NULL;
    return cache->store != NULL;
}

void blocks_free(BlockCache *cache)
{
    host_release(cache->store, sizeof *cache->store);
}

/* Neighbouring blocks get neighbouring buckets, so a small program touches little of the table. */
static uint32_t *bucket_of(BlockStore *store, BlockKey key)
{
    return &store->buckets[(key.address / 2 + (key.address >> 20) * 0x9e3779b1) % BUCKETS];
}

static JumpTarget *jump_entry(BlockStore *store, BlockKey key)
{
    return &store->jumps[key.jump_cache]
                        [jump_cache_index(key.address, key.jump_cache >= BLOCK_FLAG_COMBINATIONS)];
}

void blocks_flush(HalfstepMachine *machine)
{
    BlockCache *cache = &machine->blocks;
    BlockStore *store = cache->store;
    for (unsigned i = 0; i < cache->block_count; i++) {
        *bucket_of(store, store->blocks[i].key) = 0;
        *jump_entry(store, store->blocks[i].key) = (JumpTarget){0};
    }
    for (unsigned i = 0; i < cache->page_count; i++)
        memory_page_state(&machine->memory, store->pages[i].physical)->code = 0;
    cache->op_count = cache->block_count = cache->page_count = 0;
    store->free_pages = 0;
    stitcher_reset(cache->stitcher);
    cache->flushes++;
}

const OpInfo *blocks_op_info(const BlockCache *cache, const Op *op)
{
    return &cache->store->infos[op - cache->store->ops];
}

void blocks_link(BlockCache *cache, const Op *from, const Op *to)
{
    BlockStore *store = cache->store;
    if (from->link != &chain_end)
        return;
    size_t index = from - store->ops;
    store->ops[index].link = to;
    uint32_t page = store->places[to - store->ops].page;
    if (page != store->places[index].page) {
        store->places[index].next_entry = store->pages[page - 1].entries;
        store->pages[page - 1].entries = index + 1;
    } else {
        stitcher_note_link(cache, from);
    }
}

bool blocks_links_within_page(const BlockCache *cache, const Op *from)
{
    const BlockStore *store = cache->store;
    return from->link != &chain_end &&
           store->places[from - store->ops].page == store->places[from->link - store->ops].page;
}

static void detach_page(BlockStore *store, CodePage *page)
{
    for (uint32_t entry = page->entries; entry; entry = store->places[entry - 1].next_entry)
        store->ops[entry - 1].link = &chain_end;
    for (uint32_t number = page->blocks; number; number = store->blocks[number - 1].next_in_page)
        *jump_entry(store, store->blocks[number - 1].key) = (JumpTarget){0};
    page->entries = 0;
    page->is_attached = false;
}

static void remove_from_bucket(BlockStore *store, uint32_t number)
{
    const Block *block = &store->blocks[number - 1];
    uint32_t *link = bucket_of(store, block->key);
    while (*link != number)
        link = &store->blocks[*link - 1].next_in_bucket;
    *link = block->next_in_bucket;
}

/* The room that the blocks took is regained only by the next flush. */
static void drop_mappings_of(BlockStore *store, PageState *state)
{
    while (state->code) {
        uint32_t code = state->code;
        CodePage *page = &store->pages[code - 1];
        detach_page(store, page);
        for (uint32_t number = page->blocks; number; number = store->blocks[number - 1].next_in_page)
            remove_from_bucket(store, number);
        state->code = page->next;
        page->next = store->free_pages;
        store->free_pages = code;
    }
}

void blocks_note_write(HalfstepMachine *machine, uint32_t code, unsigned offset, unsigned count)
{
    BlockStore *store = machine->blocks.store;
    for (const CodePage *page; code; code = page->next) {
        page = &store->pages[code - 1];
        for (unsigned half = offset / 2; half <= (offset + count - 1) / 2; half++)
            if (bit(page->decoded[half / 8], half % 8))
                return drop_mappings_of(store, memory_page_state(&machine->memory, page->physical));
    }
}

static uint32_t code_page(HalfstepMachine *machine, uint64_t address, uint64_t physical, bool privileged)
{
    BlockStore *store = machine->blocks.store;
    CodePage *pages = store->pages;
    PageState *state = memory_page_state(&machine->memory, physical);
    for (uint32_t code = state->code; code; code = pages[code - 1].next)
        if (pages[code - 1].address == address && pages[code - 1].privileged == privileged)
            return code;
    /* From now on, stores to the page must be seen. */
    if (!state->code)
        tlb_flush(&machine->cpu);
    uint32_t code = store->free_pages;
    if (code)
        store->free_pages = pages[code - 1].next;
    else
        code = ++machine->blocks.page_count;
    pages[code - 1] =
        (CodePage){.address = address, .physical = physical, .privileged = privileged, .next = state->code};
    return state->code = code;
}

/* Blocks outlive TLB maintenance and context switches. But translating a page counts as using it, so while
 * stale translations are looked for, that must wait until the guest goes there again. */
static void verify_mappings(HalfstepMachine *machine, bool privileged)
{
    BlockStore *store = machine->blocks.store;
    store->unverified[privileged] = false;
    for (CodePage *page = store->pages; page < store->pages + machine->blocks.page_count; page++) {
        uint64_t physical;
        if (page->is_attached && page->privileged == privileged &&
            (machine->cpu.used_translations || !try_translate_code(&machine->cpu, page->address, &physical) ||
             physical != page->physical))
            detach_page(store, page);
    }
}

static const Block *look_up(BlockStore *store, BlockKey key)
{
    const Block *block;
    for (uint32_t number = *bucket_of(store, key); number; number = block->next_in_bucket) {
        block = &store->blocks[number - 1];
        if (block->key.address == key.address && block->key.jump_cache == key.jump_cache &&
            block->key.it_state == key.it_state && store->pages[block->page - 1].is_attached)
            return block;
    }
    return NULL;
}

/* `bytes` is the host's copy of the code page. */
static const Block *add_block(HalfstepMachine *machine, BlockKey key, uint32_t code, const uint8_t *bytes)
{
    BlockCache *cache = &machine->blocks;
    BlockStore *store = cache->store;
    CodePage *page = &store->pages[code - 1];
    unsigned offset = machine->cpu.regs.pc % PAGE_BYTES;
    BlockBuilder builder = {
        .machine = machine,
        .code = bytes + offset,
        .code_bytes = PAGE_BYTES - offset,
        .flags = cpu_block_flags(&machine->cpu),
        .ops = store->ops + cache->op_count,
        .infos = store->infos + cache->op_count,
    };
    build_block(&builder);
    for (unsigned i = 0; i < builder.op_count; i++)
        store->places[cache->op_count++].page = code;
    for (unsigned half = offset / 2; half < (offset + builder.bytes_used) / 2; half++)
        page->decoded[half / 8] |= 1 << half % 8;

    Block *block = &store->blocks[cache->block_count++];
    *block = (Block){key, builder.op_count ? builder.ops : NULL, code, *bucket_of(store, key), page->blocks};
    page->blocks = *bucket_of(store, key) = cache->block_count;
    return block;
}

/* Null if the PC is not in RAM that may be executed. */
static const Block *recover_or_add_block(HalfstepMachine *machine, BlockKey key, bool privileged)
{
    BlockCache *cache = &machine->blocks;
    uint64_t address = machine->cpu.regs.pc & -(uint64_t)PAGE_BYTES, physical;
    if (!try_translate_code(&machine->cpu, address, &physical))
        return NULL;
    const MemoryRegion *region = memory_find(&machine->memory, physical);
    if (!region || !region->host)
        return NULL;
    if (cache->op_count + MAX_BLOCK_OPS > MAX_OPS || cache->block_count == MAX_BLOCKS ||
        cache->page_count == MAX_CODE_PAGES)
        blocks_flush(machine);
    uint32_t code = code_page(machine, address, physical, privileged);
    cache->store->pages[code - 1].is_attached = true;
    const Block *block = look_up(cache->store, key);
    return block ? block : add_block(machine, key, code, region->host + (physical - region->base));
}

const Op *blocks_find(HalfstepMachine *machine)
{
    Cpu *cpu = &machine->cpu;
    BlockStore *store = machine->blocks.store;
    unsigned flags = cpu_block_flags(cpu);
    Isa isa = cpu->regs.isa;
    if ((flags & BLOCK_FORBIDDEN) || cpu->regs.pc % (isa == ISA_T32 ? 2 : 4) != 0)
        return NULL;
    if (cpu->mappings_changed)
        store->unverified[0] = store->unverified[1] = true;
    cpu->mappings_changed = false;
    if (store->unverified[flags & BLOCK_PRIVILEGED])
        verify_mappings(machine, flags & BLOCK_PRIVILEGED);

    BlockKey key = {cpu->regs.pc | (isa == ISA_T32), flags + (isa == ISA_A64 ? 0 : BLOCK_FLAG_COMBINATIONS),
                    cpu->regs.it_state};
    const Block *block = look_up(store, key);
    if (!block)
        block = recover_or_add_block(machine, key, flags & BLOCK_PRIVILEGED);
    if (!block || !block->ops)
        return NULL;
    JumpTarget *jumps = cpu->chain.jumps = store->jumps[key.jump_cache];
    /* An empty entry is zero, which in the first would match address 0. */
    if (!jumps[0].op)
        jumps[0].address = 4;
    if (!key.it_state)
        *jump_entry(store, key) = (JumpTarget){key.address, block->ops};
    return block->ops;
}
