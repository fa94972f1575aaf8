#include "sim/core/blocks.h"

#include <string.h>

#include "isa/integer/branch.h"
#include "isa/memory.h"
#include "sim/core/host.h"
#include "sim/core/machine.h"

/* Reaching any of these flushes the cache. Together they hold some 6 MB of guest code. */
enum { MAX_OPS = 1 << 21, MAX_BLOCKS = 1 << 19, MAX_CODE_PAGES = 1 << 14, BUCKETS = 1 << 19 };
/* Each execution state has its own contexts. */
enum { JUMP_CACHES = 2 * CONTEXT_COUNT };

typedef struct BlockKey {
    uint64_t address; /* with bit 0 set for T32 */
    uint8_t jump_cache, it_state;
} BlockKey;

typedef struct Block {
    BlockKey key;
    const Op *ops;
    uint32_t next; /* in its bucket: 0, or 1 + an index */
} Block;

/* One mapping of a physical page that blocks were decoded from. */
typedef struct CodePage {
    uint64_t address, physical;
    bool privileged;
    uint32_t next;                       /* mapping of the same physical page: 0, or 1 + an index */
    uint8_t decoded[PAGE_BYTES / 2 / 8]; /* a bit for each halfword */
} CodePage;

struct BlockStore {
    Op ops[MAX_OPS];
    Origin origins[MAX_OPS];
    Block blocks[MAX_BLOCKS];
    uint32_t buckets[BUCKETS];
    CodePage pages[MAX_CODE_PAGES];
    JumpTarget jumps[JUMP_CACHES][JUMP_CACHE_ENTRIES];
    FusionIndex fusions;
    bool unverified[2]; /* by privilege: the mappings may have changed */
};

bool blocks_init(BlockCache *cache)
{
    cache->store = host_reserve(sizeof *cache->store);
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
    return &store->jumps[key.jump_cache][jump_cache_index(key.address, key.jump_cache >= CONTEXT_COUNT)];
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
    cache->flushes++;
}

const Origin *blocks_origin(const BlockCache *cache, const Op *op)
{
    return &cache->store->origins[op - cache->store->ops];
}

void blocks_note_write(HalfstepMachine *machine, uint32_t code, unsigned offset, unsigned count)
{
    for (const CodePage *page; code; code = page->next) {
        page = &machine->blocks.store->pages[code - 1];
        for (unsigned half = offset / 2; half <= (offset + count - 1) / 2; half++) {
            if (bit(page->decoded[half / 8], half % 8)) {
                blocks_flush(machine);
                return;
            }
        }
    }
}

static CodePage *code_page(HalfstepMachine *machine, uint64_t address, uint64_t physical, bool privileged)
{
    CodePage *pages = machine->blocks.store->pages;
    PageState *state = memory_page_state(&machine->memory, physical);
    for (uint32_t code = state->code; code; code = pages[code - 1].next)
        if (pages[code - 1].address == address && pages[code - 1].privileged == privileged)
            return &pages[code - 1];
    /* From now on, stores to the page must be seen. */
    if (!state->code)
        tlb_flush(&machine->cpu);
    CodePage *page = &pages[machine->blocks.page_count++];
    *page =
        (CodePage){.address = address, .physical = physical, .privileged = privileged, .next = state->code};
    state->code = machine->blocks.page_count;
    return page;
}

/* Blocks outlive TLB maintenance and context switches that leave their code where it was. */
static void verify_mappings(HalfstepMachine *machine, bool privileged)
{
    BlockStore *store = machine->blocks.store;
    store->unverified[privileged] = false;
    for (const CodePage *page = store->pages; page < store->pages + machine->blocks.page_count; page++) {
        uint64_t physical;
        if (page->privileged == privileged &&
            (!try_translate(&machine->cpu, page->address, ACCESS_FETCH, &physical) ||
             physical != page->physical)) {
            blocks_flush(machine);
            return;
        }
    }
}

/* Null if the PC is not in RAM that may be executed. */
static const Block *add_block(HalfstepMachine *machine, BlockKey key, unsigned context)
{
    BlockCache *cache = &machine->blocks;
    BlockStore *store = cache->store;
    uint64_t pc = machine->cpu.regs.pc, physical;
    if (!try_translate(&machine->cpu, pc, ACCESS_FETCH, &physical))
        return NULL;
    const Region *region = memory_find(&machine->memory, physical);
    if (!region || !region->host)
        return NULL;
    if (cache->op_count + MAX_BLOCK_OPS > MAX_OPS || cache->block_count == MAX_BLOCKS ||
        cache->page_count == MAX_CODE_PAGES)
        blocks_flush(machine);

    unsigned offset = pc % PAGE_BYTES;
    BlockBuilder builder = {
        .machine = machine,
        .code = region->host + (physical - region->base),
        .code_bytes = PAGE_BYTES - offset,
        .context = context,
        .fusions = &store->fusions,
        .ops = store->ops + cache->op_count,
        .origins = store->origins + cache->op_count,
    };
    build_block(&builder);
    cache->op_count += builder.op_count;
    CodePage *page = code_page(machine, pc - offset, physical - offset, context & CONTEXT_PRIVILEGED);
    for (unsigned half = offset / 2; half < (offset + builder.bytes_used) / 2; half++)
        page->decoded[half / 8] |= 1 << half % 8;

    Block *block = &store->blocks[cache->block_count++];
    *block = (Block){key, builder.op_count ? builder.ops : NULL, *bucket_of(store, key)};
    *bucket_of(store, key) = cache->block_count;
    return block;
}

static const Block *look_up(BlockStore *store, BlockKey key)
{
    for (uint32_t number = *bucket_of(store, key); number; number = store->blocks[number - 1].next) {
        const Block *block = &store->blocks[number - 1];
        if (block->key.address == key.address && block->key.jump_cache == key.jump_cache &&
            block->key.it_state == key.it_state)
            return block;
    }
    return NULL;
}

const Op *blocks_find(HalfstepMachine *machine)
{
    Cpu *cpu = &machine->cpu;
    BlockStore *store = machine->blocks.store;
    unsigned context = cpu_context(cpu);
    Isa isa = cpu->regs.isa;
    if ((context & CONTEXT_ILLEGAL) || cpu->regs.pc % (isa == ISA_T32 ? 2 : 4) != 0)
        return NULL;
    if (cpu->mappings_changed)
        store->unverified[0] = store->unverified[1] = true;
    cpu->mappings_changed = false;
    if (store->unverified[context & CONTEXT_PRIVILEGED])
        verify_mappings(machine, context & CONTEXT_PRIVILEGED);

    BlockKey key = {cpu->regs.pc | (isa == ISA_T32), context + (isa == ISA_A64 ? 0 : CONTEXT_COUNT),
                    cpu->regs.it_state};
    const Block *block = look_up(store, key);
    if (!block)
        block = add_block(machine, key, context);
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
