/* Gives runs of common ops one handler, as isa/fast_paths lists them. */
#pragma once

#include "isa/operation.h"

enum { FUSION_SLOTS = 1 << 14 };

/* A hash table of the fusions, filled on first use. Start it zeroed. */
typedef struct FusionIndex {
    bool filled;
    uint16_t slots[FUSION_SLOTS]; /* 0, or 1 + a position in `fusions` */
} FusionIndex;

/* Every op keeps a handler that starts at it, so a guard may skip into the middle of a run. */
void fuse_ops(FusionIndex *index, Op *ops, const OpInfo *infos, unsigned count);
