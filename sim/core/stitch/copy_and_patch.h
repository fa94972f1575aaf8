/* Makes the host code of one block, by copying the stencils of its ops and filling their holes. */
#pragma once

#include "isa/operation.h"
#include "sim/core/stitch/code_cache.h"

/* Readies an empty cache. */
bool stitch_constants(CodeCache *cache);

/* Makes each op's code its handler, so that the interpreter enters it wherever it dispatches to the block.
 * The ops must be within 2 GiB of the cache. False if the cache has no room, and then no op has changed. */
bool stitch_block(CodeCache *cache, Op *ops, OpInfo *infos, unsigned count, bool is_flat);

/* Makes a stitched branch jump straight to the code of the stitched block that it is linked to, for good. */
bool stitch_link(CodeCache *cache, const Op *branch, const OpInfo *info);
