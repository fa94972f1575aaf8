/* Decides which blocks are stitched, and when. docs/stitching.md describes the whole tier. */
#pragma once

#include "sim/core/blocks/cache.h"
#include "sim/core/stitch/code_cache.h"

/* How many times a block is interpreted before it is worth stitching. */
enum { DEFAULT_STITCH_THRESHOLD = 30 };

/* Start it zeroed. */
typedef struct Stitcher {
    uint64_t last_batch; /* the step count then */
    unsigned queue_length;
    const Op *queue[MAX_OPS]; /* the first ops of hot blocks, and branches that can jump straight to code */
    CodeCache code;
} Stitcher;

/* Whether the blocks that are built now should count their entries, to be stitched when they are hot. */
bool machine_stitches(const HalfstepMachine *machine);

void stitcher_reset(Stitcher *stitcher);
/* For a branch that has just been linked to a block of its own page. */
void stitcher_note_link(BlockCache *blocks, const Op *branch);
/* For a block that is about to run. False if the cache must be flushed first. */
bool stitch_hot_blocks(HalfstepMachine *machine, const Op *first);
