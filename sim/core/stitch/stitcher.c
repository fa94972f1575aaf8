#include "sim/core/stitch/stitcher.h"

#include "isa/parameters.h"
#include "sim/core/host.h"
#include "sim/core/machine.h"
#include "sim/core/stitch/copy_and_patch.h"
#include "sim/core/stitch/stencil.h"

/* Making code writable and then executable costs as much as thousands of steps, so it is done in batches. */
enum { STEPS_BETWEEN_BATCHES = 200000 };

bool machine_stitches(const HalfstepMachine *machine)
{
    return stencils_enter_block && stencils_leave_block && stencils_call_handler && !machine->interprets && !machine->blocks.stitcher->code.is_refused && host_has_simd_paths();
}

static void enqueue(Stitcher *stitcher, const Op *op)
{
    stitcher->queue[stitcher->queue_length++] = op;
}

void stitcher_note_link(BlockCache *blocks, const Op *branch)
{
    if (blocks_op_info(blocks, branch)->jump_end)
        enqueue(blocks->stitcher, branch);
}

static bool is_stitched(const Stitcher *stitcher, const Op *op)
{
    return (uintptr_t)op->run - (uintptr_t)stitcher->code.memory < sizeof stitcher->code.memory;
}

/* Whatever a block's branches lead to in its page is stitched too, hot or not. A function is then stitched in
 * one batch, and no branch has to wait for its target. */
static bool stitch_once(HalfstepMachine *machine, const Op *first)
{
    BlockCache *blocks = &machine->blocks;
    Stitcher *stitcher = blocks->stitcher;
    if (is_stitched(stitcher, first))
        return true;
    Op *ops = (Op *)first;
    unsigned count = first->link - first - 1;
    if (!stitch_block(&stitcher->code, ops + 1, (OpInfo *)blocks_op_info(blocks, first) + 1, count, !machine->cpu.tlb.flatness.has_ended))
        return false;
    ops[0].run = ops[1].run;
    for (const Op *op = ops + count; op > ops; op--)
        if (blocks_op_info(blocks, op)->jump_end && blocks_links_within_page(blocks, op))
            enqueue(stitcher, op);
    return true;
}

static bool stitch_batch(HalfstepMachine *machine)
{
    BlockCache *blocks = &machine->blocks;
    Stitcher *stitcher = blocks->stitcher;
    bool succeeded = stitcher->code.chunk_count || stitch_constants(&stitcher->code);
    while (succeeded && stitcher->queue_length) {
        const Op *op = stitcher->queue[--stitcher->queue_length];
        const OpInfo *info = blocks_op_info(blocks, op);
        succeeded = info->jump_end ? stitch_once(machine, op->link) && stitch_link(&stitcher->code, op, info)
                                   : stitch_once(machine, op);
    }
    return code_cache_make_executable(&stitcher->code) && succeeded;
}

bool stitch_hot_blocks(HalfstepMachine *machine, const Op *first)
{
    Stitcher *stitcher = machine->blocks.stitcher;
    Flatness *flatness = &machine->cpu.tlb.flatness;
    if (flatness->refusals > MAX_FLAT_REFUSALS && !flatness->has_ended) {
        flatness->has_ended = true;
        if (stitcher->code.chunk_count)
            return false;
    }
    if (first->imm == 0 && blocks_op_info(&machine->blocks, first)->operation == &operation_count_entry) {
        ((Op *)first)->imm = -1;
        enqueue(stitcher, first);
    }
    uint64_t steps = machine->cpu.steps;
    if (!stitcher->queue_length ||
        (machine->stitch_threshold && steps - stitcher->last_batch < STEPS_BETWEEN_BATCHES))
        return true;
    stitcher->last_batch = steps;
    return stitch_batch(machine);
}

void stitcher_reset(Stitcher *stitcher)
{
    stitcher->queue_length = 0;
    code_cache_empty(&stitcher->code);
}
