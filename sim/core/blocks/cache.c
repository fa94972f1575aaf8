#include "sim/core/blocks/cache.h"

#include <string.h>

#include "isa/integer/branch.h"
#include "isa/memory.h"
#include "isa/system/mmu/table_pages.h"
#include "isa/system/registers/known_accesses.h"
#include "sim/core/host.h"
#include "sim/core/machine.h"
#include "sim/core/stitch/stitcher.h"

/* Reaching any of these, or MAX_OPS, flushes the cache. */
enum { MAX_BLOCKS = 1 << 20, MAX_CODE_PAGES = 1 << 14, BUCKETS = 1 << 19 };
/* Blocks lead only to others of their space. EL0 has the first. A kernel that hides itself from EL0 switches
 * between two values of TTBR1 at every exception, and each of those has one. */
enum { USER_SPACE, SPACES = 3 };
/* There is one for each combination of block flags, in each execution state, and in each space. The space
 * takes the place of the flag for privilege. */
enum {
    JUMP_CACHES_PER_STATE = BLOCK_FLAG_COMBINATIONS / 2 * SPACES,
    JUMP_CACHES = 2 * JUMP_CACHES_PER_STATE
};
_Static_assert(BLOCK_PRIVILEGED == 1, "jump_cache_for() drops the lowest flag");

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
    uint8_t space;
    bool is_attached;  /* if not, nothing leads to its blocks, which wait for the mapping to come back */
    uint32_t position; /* in Space.attached */
    uint32_t block_count;
    uint32_t next; /* mapping of the same physical page, or free record */
    uint32_t blocks;
    uint32_t entries;                    /* the ops of other pages that are linked to its blocks */
    uint8_t decoded[PAGE_BYTES / 2 / 8]; /* a bit for each halfword */
} CodePage;

typedef struct AttachedPage {
    uint64_t address;
    uint64_t root_descriptor; /* the first of its walk, */
    uint8_t root_span_bits;   /* as in Lookup; 0 with the MMU off */
    uint32_t code;
    Dependencies dependencies;
    int32_t credit; /* for verifying it again */
} AttachedPage;

typedef struct Space {
    TranslationContext context; /* in which the attached pages are mapped, */
    VirtualRange unverified;    /* except perhaps these */
    /* Each covers every attached page, and perhaps more. */
    VirtualRange bounds;
    Dependencies dependencies;
    unsigned count;
} Space;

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
    Space spaces[SPACES];
    unsigned kernel_space; /* the latest, less one */
    AttachedPage attached[SPACES][MAX_CODE_PAGES];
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

static unsigned jump_cache_for(unsigned flags, unsigned space, Isa isa)
{
    return flags / 2 * SPACES + space + (isa == ISA_A64 ? 0 : JUMP_CACHES_PER_STATE);
}

static JumpTarget *jump_entry(BlockStore *store, BlockKey key)
{
    return &store->jumps[key.jump_cache]
                        [jump_cache_index(key.address, key.jump_cache >= JUMP_CACHES_PER_STATE)];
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
    for (unsigned i = 0; i < SPACES; i++)
        store->spaces[i] = (Space){.context = store->spaces[i].context};
    forget_known_accesses(&machine->cpu); /* which also depend on the model, and on --strict */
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

static void note_walk(Cpu *cpu, AttachedPage *attached, const Walk *walk)
{
    watch_descriptors(cpu, walk, attached->address, true);
    attached->dependencies = dependencies_of(walk);
    attached->root_descriptor = walk->lookup_count ? walk->lookups[0].descriptor : 0;
    attached->root_span_bits = walk->lookup_count ? walk->lookups[0].span_bits : 0;
}

/* It is not worth verifying a page over and over when it may no longer be in use. Once that has cost as much
 * as linking its blocks again would, it is detached. These are the costs, roughly. */
enum { COST_OF_COMPARING = 1, COST_OF_WALKING = 32, COST_OF_ATTACHING = 64, COST_OF_LINKING = 32 };

static void attach_page(Cpu *cpu, BlockStore *store, uint32_t code, const Walk *walk)
{
    CodePage *page = &store->pages[code - 1];
    Space *space = &store->spaces[page->space];
    if (!page->is_attached)
        page->position = space->count++;
    page->is_attached = true;
    AttachedPage *attached = &store->attached[page->space][page->position];
    *attached = (AttachedPage){.address = page->address,
                               .code = code,
                               .credit = COST_OF_ATTACHING + COST_OF_LINKING * page->block_count};
    note_walk(cpu, attached, walk);
    widen_range(&space->bounds, (VirtualRange){page->address, page->address + (PAGE_BYTES - 1)});
    space->dependencies |= attached->dependencies;
}

static void detach_page(BlockStore *store, CodePage *page)
{
    if (!page->is_attached)
        return;
    AttachedPage *attached = store->attached[page->space];
    attached[page->position] = attached[--store->spaces[page->space].count];
    store->pages[attached[page->position].code - 1].position = page->position;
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

bool blocks_were_decoded_from(const BlockCache *cache, uint32_t code, unsigned offset, unsigned count)
{
    for (const CodePage *page; code; code = page->next) {
        page = &cache->store->pages[code - 1];
        for (unsigned half = offset / 2; 2 * half < offset + count; half++)
            if (bit(page->decoded[half / 8], half % 8))
                return true;
    }
    return false;
}

void blocks_note_write(HalfstepMachine *machine, uint32_t code, unsigned offset, unsigned count)
{
    BlockStore *store = machine->blocks.store;
    if (blocks_were_decoded_from(&machine->blocks, code, offset, count))
        drop_mappings_of(store, memory_page_state(&machine->memory, store->pages[code - 1].physical));
}

static uint32_t code_page(HalfstepMachine *machine, uint64_t address, uint64_t physical, unsigned space)
{
    BlockStore *store = machine->blocks.store;
    CodePage *pages = store->pages;
    PageState *state = memory_page_state(&machine->memory, physical);
    for (uint32_t code = state->code; code; code = pages[code - 1].next)
        if (pages[code - 1].address == address && pages[code - 1].space == space)
            return code;
    /* From now on, stores to the page must be seen. */
    if (!state->code)
        tlb_close_to_stores(&machine->cpu, physical);
    uint32_t code = store->free_pages;
    if (code)
        store->free_pages = pages[code - 1].next;
    else
        code = ++machine->blocks.page_count;
    pages[code - 1] =
        (CodePage){.address = address, .physical = physical, .space = space, .next = state->code};
    return state->code = code;
}

/* Address spaces share their kernel, from the descriptors of the root table on. So after a change of TTBR, a
 * page is where it was if another with the same root descriptor has just been walked to. These are those. */
enum { WITNESSES = 64 };

typedef struct Witness {
    uint64_t span, root_descriptor;
} Witness;

static bool verify_page(Cpu *cpu, const CodePage *page, AttachedPage *attached, bool only_root_changed,
                        Witness *witnesses)
{
    /* Translating a page counts as using it, so while stale translations are looked for, that must wait
     * until the guest goes there again. */
    if (cpu->used_translations || attached->credit <= 0)
        return false;
    uint64_t span = attached->address >> attached->root_span_bits;
    Witness *witness = &witnesses[span % WITNESSES];
    if (only_root_changed && witness->span == span && witness->root_descriptor == attached->root_descriptor) {
        attached->credit -= COST_OF_COMPARING;
        return true;
    }
    attached->credit -= COST_OF_WALKING;
    Walk walk;
    if (!try_walk_for_access(cpu, attached->address, ACCESS_FETCH, cpu->sys.el, &walk) ||
        walk.physical != page->physical)
        return false;
    note_walk(cpu, attached, &walk);
    if (only_root_changed)
        *witness = (Witness){span, attached->root_descriptor};
    return true;
}

/* Blocks outlive changes to the tables and context switches. */
static void verify_mappings(Cpu *cpu, BlockStore *store, unsigned number, Dependencies changes)
{
    Space *space = &store->spaces[number];
    Witness witnesses[WITNESSES] = {0}; /* no valid descriptor is zero */
    space->bounds = (VirtualRange){0};
    space->dependencies = 0;
    for (unsigned i = space->count; i-- > 0;) {
        AttachedPage *attached = &store->attached[number][i];
        CodePage *page = &store->pages[attached->code - 1];
        Dependencies changed = attached->dependencies & changes;
        bool was_remapped = range_holds(space->unverified, attached->address);
        bool only_root_changed = !was_remapped && !(changed & ~(ON_TTBR0 | ON_TTBR1));
        if ((changed || was_remapped) && !verify_page(cpu, page, attached, only_root_changed, witnesses)) {
            detach_page(store, page);
            continue;
        }
        widen_range(&space->bounds, (VirtualRange){attached->address, attached->address + (PAGE_BYTES - 1)});
        space->dependencies |= attached->dependencies;
    }
    space->unverified = (VirtualRange){0};
}

/* A new TTBR1 takes the space that was not used last, unless no page depends on it. */
static unsigned choose_kernel_space(BlockStore *store, const TranslationContext *context)
{
    const Space *latest = &store->spaces[1 + store->kernel_space];
    if (latest->context.roots[1] != context->roots[1] &&
        (latest->dependencies & ON_TTBR1 || store->spaces[2 - store->kernel_space].dependencies & ON_TTBR1))
        store->kernel_space ^= 1;
    return 1 + store->kernel_space;
}

/* Returns the current space, having seen to it that every attached page there is still mapped. */
static unsigned enter_space(Cpu *cpu, BlockStore *store)
{
    VirtualRange remapped = cpu->remapped_code;
    for (Space *space = store->spaces; remapped.last && space < store->spaces + SPACES; space++)
        if (remapped.first <= space->bounds.last && remapped.last >= space->bounds.first)
            widen_range(&space->unverified, remapped);
    cpu->remapped_code.last = 0;
    unsigned number = cpu->sys.el ? choose_kernel_space(store, &cpu->tlb.context) : USER_SPACE;
    Space *space = &store->spaces[number];
    Dependencies changes = context_changes(&space->context, &cpu->tlb.context) & space->dependencies;
    if (changes || space->unverified.last)
        verify_mappings(cpu, store, number, changes);
    space->context = cpu->tlb.context;
    return number;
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

enum { MANY_BLOCKS = 1 << 12 };

/* These arrays fill from the start, so a large program wastes little of a huge page. */
static void expect_many_blocks(BlockStore *store)
{
    host_prefer_huge_pages(store->ops, sizeof store->ops);
    host_prefer_huge_pages(store->infos, sizeof store->infos);
    host_prefer_huge_pages(store->places, sizeof store->places);
    host_prefer_huge_pages(store->blocks, sizeof store->blocks);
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

    if (cache->block_count == MANY_BLOCKS)
        expect_many_blocks(store);
    Block *block = &store->blocks[cache->block_count++];
    *block = (Block){key, builder.op_count ? builder.ops : NULL, code, *bucket_of(store, key), page->blocks};
    page->block_count++;
    page->blocks = *bucket_of(store, key) = cache->block_count;
    return block;
}

/* Null if the PC is not in RAM that may be executed. */
static const Block *recover_or_add_block(HalfstepMachine *machine, BlockKey key, unsigned space)
{
    BlockCache *cache = &machine->blocks;
    Cpu *cpu = &machine->cpu;
    uint64_t address = cpu->regs.pc & -(uint64_t)PAGE_BYTES;
    Walk walk;
    if (!try_walk_for_access(cpu, address, ACCESS_FETCH, cpu->sys.el, &walk))
        return NULL;
    uint64_t physical = walk.physical;
    const MemoryRegion *region = memory_find(&machine->memory, physical);
    if (!region || !region->host)
        return NULL;
    if (cache->op_count + MAX_BLOCK_OPS > MAX_OPS || cache->block_count == MAX_BLOCKS ||
        cache->page_count == MAX_CODE_PAGES)
        blocks_flush(machine);
    uint32_t code = code_page(machine, address, physical, space);
    attach_page(cpu, cache->store, code, &walk);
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
    unsigned space = enter_space(cpu, store);
    BlockKey key = {cpu->regs.pc | (isa == ISA_T32), jump_cache_for(flags, space, isa), cpu->regs.it_state};
    JumpTarget *jump = jump_entry(store, key);
    const Op *first = jump->address == key.address && !key.it_state ? jump->op : NULL;
    if (!first) {
        const Block *block = look_up(store, key);
        if (!block)
            block = recover_or_add_block(machine, key, space);
        if (!block || !block->ops)
            return NULL;
        first = block->ops;
    }
    cpu->code_dependencies = store->spaces[space].dependencies;
    JumpTarget *jumps = cpu->chain.jumps = store->jumps[key.jump_cache];
    /* An empty entry is zero, which in the first would match address 0. */
    if (!jumps[0].op)
        jumps[0].address = 4;
    if (!key.it_state)
        *jump = (JumpTarget){key.address, first};
    return first;
}
