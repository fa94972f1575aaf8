#include "sim/core/block_builder.h"

#include <stdlib.h>
#include <string.h>

#include "decoder/decoder.h"
#include "isa/integer/arithmetic.h"
#include "sim/core/machine.h"

extern const Operation operation_add_sub, operation_branch_if, operation_branch_on_bits,
    operation_branch_register, operation_check_sp_alignment, operation_conditional_select,
    operation_continue_in_next_block, operation_insert_halfword, operation_logical, operation_move_bits,
    operation_move_signed_bits, operation_multiply_add, operation_nothing, operation_skip_unless;

static int compare_variants(const void *variant, const void *specialisation)
{
    return memcmp(variant, &((const Specialisation *)specialisation)->variant, sizeof(Variant));
}

static const Specialisation *find_specialisation(const Operation *operation, const Variant *variant)
{
    if (operation->specialisation_count == 0)
        return NULL;
    return bsearch(variant, operation->specialisations, operation->specialisation_count,
                   sizeof(Specialisation), compare_variants);
}

static bool can_join_block(const BlockBuilder *builder, const Insn *insn)
{
    const HalfstepMachine *machine = builder->machine;
    if (insn->entry < 0 || insn->operation->kind == KIND_SYSTEM || insn->returns)
        return false;
    if ((insn->features & ~machine->cpu.features) ||
        (insn->uses_fp && !(builder->context & CONTEXT_FP_ENABLED)))
        return false;
    if (insn->unpredictable && (machine->cpu.strict || unpredictable_is_undefined(insn->unpredictable)))
        return false;
    if (insn->operation->kind == KIND_BRANCH) {
        bool to_itself = insn->has_target && (insn->target & ~UINT64_C(1)) == insn->address;
        if (to_itself || !find_specialisation(insn->operation, &insn->variant))
            return false;
    }
    return !breakpoint_at(&machine->breakpoints, insn->address);
}

/* `retired` counts the instruction that the op belongs to. */
static Op *append(BlockBuilder *builder, const Insn *insn, unsigned retired, const Operation *operation,
                  Variant variant, Op op)
{
    op.retired = retired;
    op.link = &chain_end;
    builder->origins[builder->op_count] =
        (Origin){insn->address, insn->target, operation, variant, insn->isa, insn->it_state};
    builder->ops[builder->op_count] = op;
    return &builder->ops[builder->op_count++];
}

/* Compilers make arithmetic conditional where a branch would be unpredictable, so the host must not branch
 * either: the result is always computed, and then selected. False if the instruction does more than that. */
static bool append_as_selection(BlockBuilder *builder, const Insn *insn, unsigned retired)
{
    const Operation *operation = insn->operation;
    const uint8_t *parameters = insn->variant.parameters;
    if ((operation != &operation_add_sub && operation != &operation_logical) ||
        parameters[operation->set_flags] || insn->reads_pc || insn->writes_pc)
        return false;
    Op select = {.d = insn->op.d, .n = insn->op.d, .m = REG_DISCARD};
    bool moves = operation == &operation_logical && parameters[1] == LOGIC_MOVE && !parameters[2];
    if (moves && parameters[0] == SOURCE_REGISTER) {
        select.m = insn->op.m;
    } else if (moves && parameters[0] == SOURCE_IMMEDIATE) {
        select.m = REG_ZERO;
        select.imm = insn->op.imm;
    } else {
        append(builder, insn, retired, operation, insn->variant, insn->op)->d = REG_DISCARD;
    }
    append(builder, insn, retired, &operation_conditional_select, (Variant){.parameters = {insn->cond ^ 1}},
           select);
    return true;
}

/* Returns whether execution can fall through to the next instruction. */
static bool append_instruction(BlockBuilder *builder, const Insn *insn, unsigned retired)
{
    const Operation *operation = insn->operation;
    if (operation == &operation_nothing)
        return true;
    bool is_conditional = insn->cond != COND_AL && !insn->unguarded;
    if (is_conditional && append_as_selection(builder, insn, retired))
        return true;
    Op *guard = NULL;
    if (is_conditional)
        guard = append(builder, insn, retired, &operation_skip_unless, (Variant){.parameters = {insn->cond}},
                       (Op){0});
    if (insn->reads_pc) {
        Op set_pc = {.d = REG_PC32, .imm = (int64_t)insn->address + (insn->isa == ISA_A32 ? 8 : 4)};
        append(builder, insn, retired, &operation_logical,
               (Variant){.parameters = {SOURCE_IMMEDIATE, LOGIC_MOVE}}, set_pc);
    }
    if (insn->has_sp_base && (builder->context & CONTEXT_CHECKS_SP))
        append(builder, insn, retired, &operation_check_sp_alignment, (Variant){0}, (Op){0});
    Op *last = append(builder, insn, retired, operation, insn->variant, insn->op);
    if (insn->writes_pc)
        last = append(builder, insn, retired, &operation_branch_register, (Variant){.form.aarch32 = true},
                      (Op){.n = REG_PC32});
    if (guard)
        guard->amount = last - guard;
    bool always_branches =
        insn->writes_pc || (operation->kind == KIND_BRANCH && operation != &operation_branch_if &&
                            operation != &operation_branch_on_bits);
    return guard || !always_branches;
}

/* False if the instruction does not end within the page. */
static bool read_opcode(const BlockBuilder *builder, Isa isa, uint32_t *opcode)
{
    const uint8_t *code = builder->code + builder->bytes_used;
    unsigned left = builder->code_bytes - builder->bytes_used;
    uint16_t halves[2] = {0};
    memcpy(halves, code, left < 4 ? left : 4);
    if (isa == ISA_T32 && !is_wide_thumb(halves[0])) {
        *opcode = halves[0];
        return left >= 2;
    }
    *opcode = isa == ISA_T32 ? (uint32_t)halves[0] << 16 | halves[1] : (uint32_t)halves[1] << 16 | halves[0];
    return left >= 4;
}

static void append_instructions(BlockBuilder *builder)
{
    const Registers *regs = &builder->machine->cpu.regs;
    uint8_t it_state = regs->it_state;
    unsigned count = 0;
    for (uint32_t opcode; count < MAX_BLOCK_INSTRUCTIONS && read_opcode(builder, regs->isa, &opcode);) {
        Insn insn;
        decode(&insn, regs->isa, regs->pc + builder->bytes_used, opcode, it_state);
        if (!can_join_block(builder, &insn))
            break;
        builder->bytes_used += insn.size;
        it_state = insn.next_it_state;
        if (!append_instruction(builder, &insn, ++count))
            return;
    }
    if (count == 0)
        return;
    uint64_t address = regs->pc + builder->bytes_used;
    Insn next = {.address = regs->isa == ISA_A64 ? address : (uint32_t)address,
                 .isa = regs->isa,
                 .it_state = it_state};
    append(builder, &next, count + 1, &operation_continue_in_next_block, (Variant){0}, (Op){0});
}

enum { FLAGS_NZ = 1, FLAGS_C = 2, FLAGS_V = 4, FLAGS_ALL = 7 };

/* Whether an op neither reads the flags nor can end the block, so that no one sees them while it runs. */
static bool hides_flags(const Origin *origin)
{
    const Operation *operation = origin->operation;
    if (operation != &operation_add_sub && operation != &operation_logical)
        return operation == &operation_move_bits || operation == &operation_move_signed_bits ||
               operation == &operation_insert_halfword || operation == &operation_multiply_add;
    Source source = origin->variant.parameters[0];
    return source < SOURCE_LSL_BY_REGISTER || source > SOURCE_RRX;
}

static unsigned flags_set_by(const Origin *origin)
{
    Source source = origin->variant.parameters[0];
    if (origin->operation != &operation_logical || !origin->variant.form.aarch32)
        return FLAGS_ALL;
    return source == SOURCE_IMMEDIATE || source == SOURCE_REGISTER ? FLAGS_NZ : FLAGS_NZ | FLAGS_C;
}

/* Most 16-bit T32 instructions set flags whether or not the program wants them. */
static void drop_unread_flags(BlockBuilder *builder)
{
    unsigned live = FLAGS_ALL;
    for (Origin *origin = builder->origins + builder->op_count; origin-- > builder->origins;) {
        int parameter = origin->operation->set_flags;
        if (!hides_flags(origin)) {
            live = FLAGS_ALL;
        } else if (parameter >= 0 && origin->variant.parameters[parameter]) {
            unsigned set = flags_set_by(origin);
            Variant quiet = origin->variant;
            quiet.parameters[parameter] = false;
            quiet.form.aarch32 = false;
            if (!(live & set) && find_specialisation(origin->operation, &quiet))
                origin->variant = quiet;
            live &= ~set;
        }
    }
}

static void choose_handlers(BlockBuilder *builder)
{
    for (unsigned i = 0; i < builder->op_count; i++) {
        Op *op = &builder->ops[i];
        const Origin *origin = &builder->origins[i];
        const Specialisation *found = find_specialisation(origin->operation, &origin->variant);
        op->run = !found                                             ? run_unspecialised
                  : found->twin && builder->machine->uses_host_paths ? found->twin
                                                                     : found->portable;
        if (origin->operation->kind != KIND_BRANCH)
            op->origin = origin;
    }
}

static unsigned pair_hash(Handler first, Handler second)
{
    return (((uintptr_t)first * 31 + (uintptr_t)second) * UINT64_C(0x9e3779b97f4a7c15) >> 40) %
           PAIR_INDEX_SLOTS;
}

void pair_index_init(PairIndex *index)
{
    for (unsigned i = 0; fused_pairs[i].both && i < PAIR_INDEX_SLOTS / 2; i++) {
        unsigned slot = pair_hash(fused_pairs[i].first, fused_pairs[i].second);
        while (index->slots[slot])
            slot = (slot + 1) % PAIR_INDEX_SLOTS;
        index->slots[slot] = i + 1;
    }
}

static Handler find_pair(const PairIndex *index, Handler first, Handler second)
{
    for (unsigned slot = pair_hash(first, second); index->slots[slot]; slot = (slot + 1) % PAIR_INDEX_SLOTS) {
        const FusedPair *pair = &fused_pairs[index->slots[slot] - 1];
        if (pair->first == first && pair->second == second)
            return pair->both;
    }
    return NULL;
}

/* The second op of a pair keeps a handler of its own, so a guard may still skip to it. */
static void fuse_pairs(BlockBuilder *builder)
{
    for (Op *op = builder->ops; op + 1 < builder->ops + builder->op_count; op++) {
        Handler both = find_pair(builder->pairs, op[0].run, op[1].run);
        if (both)
            op->run = both;
    }
}

void build_block(BlockBuilder *builder)
{
    append_instructions(builder);
    if (builder->op_count == 0)
        return;
    drop_unread_flags(builder);
    choose_handlers(builder);
    fuse_pairs(builder);
}
