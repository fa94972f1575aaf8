/* The cache of decoded blocks. A block runs from its first instruction past any conditional branches, and
 * never leaves its page. */
#pragma once

#include "halfstep.h"
#include "isa/system/system.h"
#include "sim/core/blocks/builder.h"

typedef struct BlockStore BlockStore;

typedef struct BlockCache {
    BlockStore *store;
    struct Stitcher *stitcher;
    unsigned op_count, block_count, page_count;
    uint64_t flushes; /* ops from before a flush must not be touched after it */
} BlockCache;

bool blocks_init(BlockCache *cache);
void blocks_free(BlockCache *cache);
void blocks_flush(HalfstepMachine *machine);

/* The first op of the block at the PC, built if need be, or null if the instruction there needs a slow-path
 * step. Also points cpu.chain.jumps at the jump cache of the current block flags, and enters the block there.
 */
const Op *blocks_find(HalfstepMachine *machine);
const OpInfo *blocks_op_info(const BlockCache *cache, const Op *op);
/* Makes a direct branch, or the end of a block, lead straight to the first op of another. */
void blocks_link(BlockCache *cache, const Op *from, const Op *to);
/* Such a link is never undone. */
bool blocks_links_within_page(const BlockCache *cache, const Op *from);

/* Whether a block was decoded from these bytes of a code page, which is named by PageState.code. */
bool blocks_were_decoded_from(const BlockCache *cache, uint32_t code, unsigned offset, unsigned count);
/* If one was, drops the blocks of the page. */
void blocks_note_write(HalfstepMachine *machine, uint32_t code, unsigned offset, unsigned count);
