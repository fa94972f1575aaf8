#include "sim/core/stitch/copy_and_patch.h"

#include <string.h>

#include "isa/aarch32/multiple.h"
#include "sim/core/stitch/stencil.h"

enum { JUMP_BYTES = 5, BLOCK_ALIGNMENT = 16 };

typedef int64_t HoleValues[HOLE_LISTED];

static void read_operands(HoleValues values, const Op *op)
{
    const uint8_t slots[SLOT_COUNT] = {op->d, op->e, op->n, op->m, op->a};
    for (Slot slot = 0; slot < SLOT_COUNT; slot++) {
        values[HOLE_D + slot] = slots[slot];
        values[HOLE_X_D + slot] = (int64_t)offsetof(Cpu, regs.x[slots[slot]]);
        values[HOLE_V_D + slot] = (int64_t)offsetof(Cpu, regs.vector_words[slots[slot]]);
    }
    values[HOLE_AMOUNT] = op->amount;
    values[HOLE_INDEX] = op->index;
    values[HOLE_RETIRED] = op->retired;
    values[HOLE_IMM] = op->imm;
    values[HOLE_OP] = (intptr_t)op;
    values[HOLE_HANDLER] = (intptr_t)op->run;
}

static bool fits(const Hole *hole, int64_t value)
{
    int64_t sum;
    if (hole->type == HOLE_TYPE_NONE)
        return value == hole->addend;
    return !__builtin_add_overflow(value, (int64_t)hole->addend, &sum) && sum >= INT32_MIN &&
           sum <= (hole->type == HOLE_TYPE_32 ? (int64_t)UINT32_MAX : INT32_MAX);
}

/* Null if the op is not to run as its stencils would, as when the host SIMD paths are turned off. */
static const Stencil *stencils_of(const Op *op, const OpInfo *info)
{
    const Specialisation *found = find_specialisation(info->operation, &info->variant);
    return found && op->run == (found->host_simd ? found->host_simd : found->portable) ? found->stencils
                                                                                       : NULL;
}

/* Every operand but the immediate is a byte, which fits any hole. */
static const Stencil *choose_stencil(const Stencil *stencils, const HoleValues values)
{
    for (const Stencil *stencil = stencils; stencil && stencil->exists; stencil++) {
        const Hole *hole = &stencil_holes[stencil->holes], *end = hole + stencil->checked_count;
        while (hole < end && fits(hole, values[hole->kind]))
            hole++;
        if (hole == end)
            return stencil;
    }
    return stencils_call_handler;
}

static void write_32(uint8_t *place, uint64_t value)
{
    memcpy(place, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static uint64_t value_for(const Hole *hole, const HoleValues values)
{
    if (hole->kind < HOLE_LISTED)
        return (uint64_t)values[hole->kind];
    return offsetof(Cpu, regs.x[listed_register((uint64_t)values[HOLE_IMM], hole->kind - HOLE_LISTED)]);
}

static void copy_stencil(const Stencil *stencil, uint8_t *hot, uint8_t *cold, HoleValues values)
{
    memcpy(hot, &stencil_code[stencil->code], stencil->hot_size);
    memcpy(cold, &stencil_code[stencil->code + stencil->hot_size], stencil->cold_size);
    values[HOLE_HOT] = (intptr_t)hot;
    values[HOLE_COLD] = (intptr_t)cold;
    values[HOLE_NEXT] = (intptr_t)(hot + stencil->hot_size);
    const Hole *holes = &stencil_holes[stencil->holes];
    for (const Hole *hole = holes; hole < holes + stencil->hole_count; hole++) {
        uint8_t *place =
            hole->offset < stencil->hot_size ? hot + hole->offset : cold + (hole->offset - stencil->hot_size);
        uint64_t value = value_for(hole, values) + (uint64_t)hole->addend;
        if (hole->type == HOLE_TYPE_64)
            memcpy(place, &value, sizeof value);
        else if (hole->type == HOLE_TYPE_8)
            *place = (uint8_t)value;
        else if (hole->type != HOLE_TYPE_NONE)
            write_32(place, hole->type == HOLE_TYPE_PC32 ? value - (uintptr_t)place : value);
    }
}

static size_t size_of(const Stencil *stencil)
{
    return stencil->hot_size + stencil->cold_size;
}

static void append_hot(CodeCache *cache, const Stencil *stencil, HoleValues values)
{
    cache->cold -= stencil->cold_size;
    copy_stencil(stencil, cache->hot, cache->cold, values);
    cache->hot += stencil->hot_size;
}

static intptr_t append_cold(CodeCache *cache, const Stencil *stencil, HoleValues values)
{
    cache->cold -= size_of(stencil);
    copy_stencil(stencil, cache->cold, cache->cold + stencil->hot_size, values);
    return (intptr_t)cache->cold;
}

static void redirect_jump(uint8_t *jump_end, const uint8_t *target)
{
    write_32(jump_end - sizeof(uint32_t), (uint64_t)(target - jump_end));
}

static bool has_room_for(const CodeCache *cache, const Stencil *stencil)
{
    return (size_t)(cache->cold - cache->hot) >= size_of(stencil) + size_of(stencils_call_handler) +
                                                     size_of(stencils_leave_block) + BLOCK_ALIGNMENT;
}

/* Null if the chunk has no room. */
static const Stencil *append_op(CodeCache *cache, const Op *op, OpInfo *info, HoleValues values)
{
    read_operands(values, op);
    const Stencil *stencil = choose_stencil(stencils_of(op, info), values);
    if (!has_room_for(cache, stencil))
        return NULL;
    bool branches = stencil->jump_end && !stencil->skips;
    /* Such a jump is never redirected, so what it leads to can take its place. */
    bool leaves_page = branches && stencil->jump_end == stencil->hot_size && !stencil->falls_through &&
                       (info->target ^ info->address) >= PAGE_BYTES;
    if (stencil->gives_up)
        values[HOLE_GIVE_UP] = append_cold(cache, stencils_call_handler, values);
    if (branches && !leaves_page)
        values[HOLE_TARGET] = append_cold(cache, stencils_leave_block, values);
    append_hot(cache, stencil, values);
    if (leaves_page) {
        cache->hot -= JUMP_BYTES;
        append_hot(cache, stencils_leave_block, values);
    }
    info->jump_end = branches && !leaves_page ? stencil->jump_end : 0;
    return stencil;
}

static bool append_block(CodeCache *cache, Op *ops, OpInfo *infos, unsigned count, bool is_flat)
{
    HoleValues values = {[HOLE_FLAT] = is_flat, [HOLE_CONSTANTS] = (intptr_t)code_cache_start(cache)};
    const Stencil *stencils[MAX_BLOCK_OPS];
    uint8_t *starts[MAX_BLOCK_OPS];
    if (!has_room_for(cache, stencils_enter_block))
        return false;
    cache->hot += -(uintptr_t)cache->hot % BLOCK_ALIGNMENT;
    append_hot(cache, stencils_enter_block, values);
    for (unsigned i = 0; i < count; i++) {
        starts[i] = cache->hot;
        stencils[i] = append_op(cache, &ops[i], &infos[i], values);
        if (!stencils[i])
            return false;
    }
    for (unsigned i = 0; i < count; i++) {
        ops[i].run = (Handler)starts[i];
        if (stencils[i]->skips)
            redirect_jump(starts[i] + stencils[i]->jump_end, starts[i + 1 + ops[i].guarded_ops]);
    }
    return true;
}

bool stitch_constants(CodeCache *cache)
{
    if (!code_cache_add_chunk(cache))
        return false;
    cache->hot = mempcpy(cache->hot, stencil_constants, stencil_constants_size);
    return true;
}

bool stitch_block(CodeCache *cache, Op *ops, OpInfo *infos, unsigned count, bool is_flat)
{
    return code_cache_make_writable(cache, cache->hot) &&
           (append_block(cache, ops, infos, count, is_flat) ||
            (code_cache_add_chunk(cache) && append_block(cache, ops, infos, count, is_flat)));
}

bool stitch_link(CodeCache *cache, const Op *branch, const OpInfo *info)
{
    uint8_t *code = (uint8_t *)branch->run;
    if (!code_cache_make_writable(cache, code))
        return false;
    redirect_jump(code + info->jump_end, (uint8_t *)branch->link->run - stencils_enter_block->hot_size);
    return true;
}
