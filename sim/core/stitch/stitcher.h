/* Decides which blocks are stitched, and when. docs/stitching.md describes the whole tier. */
#pragma once

#include "sim/core/blocks/cache.h"
#include "sim/core/stitch/code_cache.h"

/* Stitching an op costs about as much as is gained by running its code this many times. */
enum { DEFAULT_STITCH_THRESHOLD = 30 };

typedef struct StitchPolicy {
    bool is_off;
    unsigned threshold; /* how many times a block is interpreted first */
    unsigned steps_between_batches;
} StitchPolicy;

StitchPolicy stitch_policy(unsigned threshold);

/* Start it zeroed. */
typedef struct Stitcher {
    uint64_t last_batch; /* the step count then */
    unsigned queue_length;
    /* The first ops of hot blocks, and branches that can jump straight to code. It has room for every op. */
    const Op **queue;
    CodeCache code;
} Stitcher;

/* Whether the blocks that are built now should count their entries, to be stitched when they are hot. */
bool machine_stitches(const HalfstepMachine *machine);
/* Sets up the count_entry() that begins a block. */
void start_counting(const HalfstepMachine *machine, Op *counter, OpInfo *info, uint64_t entries);
bool is_stitched(const Stitcher *stitcher, const Op *op);

void stitcher_reset(Stitcher *stitcher);
/* For a branch that has just been linked to a block of its own page. */
void stitcher_note_link(BlockCache *blocks, const Op *branch);
/* Call this with each block that the run loop is about to start. If it returns false, the blocks must be
 * flushed before any is run. */
bool stitch_hot_blocks(HalfstepMachine *machine, const Op *first);
