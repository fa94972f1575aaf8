#include "sim/core/blocks/simplify.h"

#include "isa/integer/arithmetic.h"

extern const Operation operation_add_sub, operation_insert_halfword, operation_logical, operation_move_bits,
    operation_move_signed_bits, operation_multiply_add;

/* The positions of the parameters of add_sub() and logical(). */
enum { SOURCE, ADD_SUBTRACT, ADD_SET_FLAGS, ADD_COMPARE, ADD_REVERSE };
enum { LOGICAL_LOGIC = 1, LOGICAL_INVERT, LOGICAL_SET_FLAGS, LOGICAL_COMPARE };

enum { FLAGS_NZ = 1, FLAGS_C = 2, FLAGS_V = 4, FLAGS_ALL = 7 };

/* Whether an op neither reads the flags nor can end the block, so that no one sees them while it runs. */
static bool hides_flags(const OpInfo *info)
{
    const Operation *operation = info->operation;
    if (operation != &operation_add_sub && operation != &operation_logical)
        return operation == &operation_move_bits || operation == &operation_move_signed_bits ||
               operation == &operation_insert_halfword || operation == &operation_multiply_add;
    Source source = info->variant.parameters[SOURCE];
    return source < SOURCE_LSL_BY_REGISTER || source > SOURCE_RRX;
}

static unsigned flags_set_by(const OpInfo *info)
{
    Source source = info->variant.parameters[SOURCE];
    if (info->operation != &operation_logical || !info->variant.form.aarch32)
        return FLAGS_ALL;
    return source == SOURCE_IMMEDIATE || source == SOURCE_REGISTER ? FLAGS_NZ : FLAGS_NZ | FLAGS_C;
}

/* Most 16-bit T32 instructions set flags whether or not the program wants them. */
static void drop_unread_flags(OpInfo *infos, unsigned count)
{
    unsigned live = FLAGS_ALL;
    for (OpInfo *info = infos + count; info-- > infos;) {
        int parameter = info->operation->set_flags;
        if (!hides_flags(info)) {
            live = FLAGS_ALL;
        } else if (parameter >= 0 && info->variant.parameters[parameter]) {
            unsigned set = flags_set_by(info);
            Variant quiet = info->variant;
            quiet.parameters[parameter] = false;
            quiet.form.aarch32 = false;
            if (!(live & set) && find_specialisation(info->operation, &quiet))
                info->variant = quiet;
            live &= ~set;
        }
    }
}

static void become_add_immediate(Op *op, OpInfo *info, unsigned n, uint64_t imm)
{
    op->n = n;
    op->imm = (int64_t)imm;
    info->operation = &operation_add_sub;
    info->variant = (Variant){.form.sf = info->variant.form.sf, .parameters[SOURCE] = SOURCE_IMMEDIATE};
}

/* Moves and subtractions of a constant are additions of one. The fewer kinds of op, the more are fused. */
static void prefer_add_immediate(Op *op, OpInfo *info)
{
    const uint8_t *is = info->variant.parameters;
    bool immediate = is[SOURCE] == SOURCE_IMMEDIATE || is[SOURCE] == SOURCE_ROTATED_IMMEDIATE;
    uint64_t imm = op->imm;
    if (info->operation == &operation_add_sub) {
        if (immediate && !is[ADD_SET_FLAGS] && !is[ADD_COMPARE] && !is[ADD_REVERSE])
            become_add_immediate(op, info, op->n, is[ADD_SUBTRACT] ? -imm : imm);
    } else if (info->operation == &operation_logical && is[LOGICAL_LOGIC] == LOGIC_MOVE &&
               !is[LOGICAL_SET_FLAGS]) {
        if (immediate)
            become_add_immediate(op, info, REG_ZERO, is[LOGICAL_INVERT] ? ~imm : imm);
        else if (is[SOURCE] == SOURCE_REGISTER && !is[LOGICAL_INVERT])
            become_add_immediate(op, info, op->m, 0);
    }
}

/* Likewise, masking by a constant and AArch32's logical shifts by one are moves of a bit field. */
static void prefer_move_bits(Op *op, OpInfo *info)
{
    const uint8_t *is = info->variant.parameters;
    Form f = info->variant.form;
    if (info->operation != &operation_logical || is[LOGICAL_SET_FLAGS] || is[LOGICAL_COMPARE])
        return;
    bool plain_move = is[LOGICAL_LOGIC] == LOGIC_MOVE && !is[LOGICAL_INVERT];
    uint64_t all = ones(reg_bits(f));
    if (is[LOGICAL_LOGIC] == LOGIC_AND &&
        (is[SOURCE] == SOURCE_IMMEDIATE || is[SOURCE] == SOURCE_ROTATED_IMMEDIATE))
        *op = (Op){.d = op->d,
                   .n = op->n,
                   .imm = (int64_t)((is[LOGICAL_INVERT] ? ~op->imm : op->imm) & all),
                   .retired = op->retired};
    else if (plain_move && is[SOURCE] == SOURCE_LSL)
        *op = (Op){.d = op->d,
                   .n = op->m,
                   .amount = -op->amount & 63,
                   .imm = (int64_t)(all << op->amount & all),
                   .retired = op->retired};
    else if (plain_move && is[SOURCE] == SOURCE_LSR)
        *op = (Op){.d = op->d,
                   .n = op->m,
                   .amount = op->amount,
                   .imm = (int64_t)(all >> op->amount),
                   .retired = op->retired};
    else
        return;
    info->operation = &operation_move_bits;
    info->variant = (Variant){0};
}

void simplify_ops(Op *ops, OpInfo *infos, unsigned count)
{
    drop_unread_flags(infos, count);
    for (unsigned i = 0; i < count; i++) {
        prefer_add_immediate(&ops[i], &infos[i]);
        prefer_move_bits(&ops[i], &infos[i]);
    }
}
