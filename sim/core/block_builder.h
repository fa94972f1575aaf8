/* Turns guest code into the ops of one block. */
#pragma once

#include "isa/operation.h"

enum { MAX_BLOCK_INSTRUCTIONS = 64, MAX_BLOCK_OPS = 4 * MAX_BLOCK_INSTRUCTIONS + 1 };

/* The fused pairs, hashed by their two handlers. */
enum { PAIR_INDEX_SLOTS = 1 << 14 };

typedef struct PairIndex {
    uint16_t slots[PAIR_INDEX_SLOTS]; /* 0, or 1 + a position in fused_pairs */
} PairIndex;

void pair_index_init(PairIndex *index);

typedef struct BlockBuilder {
    /* Given. The block starts at the machine's PC. */
    struct HalfstepMachine *machine;
    const uint8_t *code;
    unsigned code_bytes; /* to the end of the page */
    unsigned context;
    const PairIndex *pairs;
    Op *ops;         /* room for MAX_BLOCK_OPS, */
    Origin *origins; /* and as many of these */

    unsigned op_count; /* 0 if the first instruction needs a careful step */
    unsigned bytes_used;
} BlockBuilder;

void build_block(BlockBuilder *builder);
