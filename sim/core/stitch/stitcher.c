#include "sim/core/stitch/stitcher.h"

#include "isa/parameters.h"
#include "sim/core/host.h"
#include "sim/core/machine.h"
#include "sim/core/stitch/copy_and_patch.h"
#include "sim/core/stitch/stencil.h"

/* Making code writable and then executable costs as much as thousands of steps, so it is done in batches. */
enum { STEPS_BETWEEN_BATCHES = 200000 };

/* This many steps of stitched code fill the host's second-level cache. A block that is entered less often is
 * quicker to interpret, since the host fetches ops from memory ahead of need, and not code. */
enum { MAX_STEPS_BETWEEN_ENTRIES = 40000 };

StitchPolicy stitch_policy(unsigned threshold)
{
    return (StitchPolicy){.threshold = threshold,
                          .steps_between_batches = threshold ? STEPS_BETWEEN_BATCHES : 0};
}

bool machine_stitches(const HalfstepMachine *machine)
{
    bool has_stencils = stencils_enter_block && stencils_leave_block && stencils_call_handler;
    return has_stencils && host_has_simd_paths() && !machine->stitching.is_off &&
           !machine->blocks.stitcher->code.is_refused;
}

void start_counting(const HalfstepMachine *machine, Op *counter, OpInfo *info, uint64_t entries)
{
    counter->imm = (int64_t)entries;
    info->deadline = machine->cpu.steps + entries * MAX_STEPS_BETWEEN_ENTRIES;
}

bool is_stitched(const Stitcher *stitcher, const Op *op)
{
    return (uintptr_t)op->run - (uintptr_t)stitcher->code.memory < sizeof stitcher->code.memory;
}

void stitcher_reset(Stitcher *stitcher)
{
    stitcher->queue_length = 0;
    code_cache_empty(&stitcher->code);
}

/* No op is queued twice, so there is always room. */
static void enqueue(Stitcher *stitcher, const Op *op)
{
    stitcher->queue[stitcher->queue_length++] = op;
}

void stitcher_note_link(BlockCache *blocks, const Op *branch)
{
    if (blocks_op_info(blocks, branch)->jump_end)
        enqueue(blocks->stitcher, branch);
}

/* `counter` is the count_entry() that begins a block. Whatever the block's branches have led to in its page
 * is stitched too, hot or not, so that no branch has to wait for its target. */
static bool stitch_once(HalfstepMachine *machine, const Op *counter)
{
    BlockCache *blocks = &machine->blocks;
    Stitcher *stitcher = blocks->stitcher;
    if (is_stitched(stitcher, counter))
        return true;
    Op *ops = (Op *)counter + 1;
    OpInfo *infos = (OpInfo *)blocks_op_info(blocks, ops);
    unsigned count = counter->link - ops;
    if (!stitch_block(&stitcher->code, ops, infos, count, !machine->cpu.tlb.flatness.has_ended))
        return false;
    ((Op *)counter)->run = ops->run;
    for (unsigned i = count; i-- > 0;)
        if (infos[i].jump_end && blocks_links_within_page(blocks, &ops[i]))
            enqueue(stitcher, &ops[i]);
    return true;
}

static bool stitch_batch(HalfstepMachine *machine)
{
    Stitcher *stitcher = machine->blocks.stitcher;
    bool succeeded = stitcher->code.chunk_count || stitch_constants(&stitcher->code);
    while (succeeded && stitcher->queue_length) {
        const Op *op = stitcher->queue[--stitcher->queue_length];
        const OpInfo *info = blocks_op_info(&machine->blocks, op);
        succeeded = info->jump_end ? stitch_once(machine, op->link) && stitch_link(&stitcher->code, op, info)
                                   : stitch_once(machine, op);
    }
    return code_cache_make_executable(&stitcher->code) && succeeded;
}

static void queue_if_hot(HalfstepMachine *machine, Op *counter, OpInfo *info)
{
    if (info->operation != &operation_count_entry)
        return;
    if (machine->stitching.threshold && machine->cpu.steps > info->deadline) {
        /* Each count that runs out ends a chain, so the next is longer. */
        start_counting(machine, counter, info, 4 * (uint64_t)machine->stitching.threshold);
        return;
    }
    counter->imm = -1; /* from where it never counts down to zero */
    enqueue(machine->blocks.stitcher, counter);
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
    if (first->imm == 0)
        queue_if_hot(machine, (Op *)first, (OpInfo *)blocks_op_info(&machine->blocks, first));
    uint64_t steps = machine->cpu.steps;
    if (!stitcher->queue_length || steps - stitcher->last_batch < machine->stitching.steps_between_batches)
        return true;
    stitcher->last_batch = steps;
    return stitch_batch(machine);
}
