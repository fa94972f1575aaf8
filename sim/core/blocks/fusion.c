#include "sim/core/blocks/fusion.h"

enum { MAX_FUSED_OPS = 4 };

static unsigned slot_for(Handler first, Handler rest)
{
    return (((uintptr_t)first * 31 + (uintptr_t)rest) * UINT64_C(0x9e3779b97f4a7c15) >> 40) % FUSION_SLOTS;
}

static void fill(FusionIndex *index)
{
    for (unsigned i = 0; fusions[i].all && i < FUSION_SLOTS / 2; i++) {
        unsigned slot = slot_for(fusions[i].first, fusions[i].rest);
        while (index->slots[slot])
            slot = (slot + 1) % FUSION_SLOTS;
        index->slots[slot] = i + 1;
    }
    index->filled = true;
}

static Handler find_fusion(const FusionIndex *index, Handler first, Handler rest)
{
    for (unsigned slot = slot_for(first, rest); index->slots[slot]; slot = (slot + 1) % FUSION_SLOTS) {
        const Fusion *fusion = &fusions[index->slots[slot] - 1];
        if (fusion->first == first && fusion->rest == rest)
            return fusion->all;
    }
    return NULL;
}

/* Works back from the end, choosing for each op the run that leaves the fewest dispatches. One that lands on
 * a branch counts for more: it parts the branch from its comparison, and is paid even if the branch is taken.
 */
void fuse_ops(FusionIndex *index, Op *ops, const OpInfo *infos, unsigned count)
{
    if (!index->filled)
        fill(index);
    unsigned cost[MAX_BLOCK_OPS + 1];
    Handler runs[MAX_FUSED_OPS + 1] = {0}; /* by length, those that start at the op in hand */
    cost[count] = 0;
    for (unsigned i = count; i-- > 0;) {
        for (unsigned length = MAX_FUSED_OPS; length > 1; length--)
            runs[length] = runs[length - 1] ? find_fusion(index, ops[i].run, runs[length - 1]) : NULL;
        runs[1] = ops[i].run;
        unsigned best = 1;
        for (unsigned length = 2; length <= MAX_FUSED_OPS && i + length <= count; length++)
            if (runs[length] && cost[i + length] <= cost[i + best])
                best = length;
        ops[i].run = runs[best];
        cost[i] = cost[i + best] + (infos[i].operation->kind == KIND_BRANCH ? 3 : 2);
    }
}
