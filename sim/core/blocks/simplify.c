#include "sim/core/blocks/simplify.h"

#include "isa/integer/arithmetic.h"
#include "isa/parameters.h"

enum { FLAGS_NZ = 1, FLAGS_C = 2, FLAGS_V = 4, FLAGS_ALL = 7 };

/* For an op that is add_sub() or logical(). */
static Source source_of(const OpInfo *info)
{
    Parameters is = parameters_of(&info->variant);
    return info->operation == &operation_add_sub ? is.add_sub.source : is.logical.source;
}

static bool is_immediate(Source source)
{
    return source == SOURCE_IMMEDIATE || source == SOURCE_ROTATED_IMMEDIATE;
}

/* Whether an op neither reads the flags nor can end the block, so that no one sees them while it runs. */
static bool hides_flags(const OpInfo *info)
{
    const Operation *operation = info->operation;
    if (operation != &operation_add_sub && operation != &operation_logical)
        return operation == &operation_move_bits || operation == &operation_move_signed_bits ||
               operation == &operation_insert_halfword || operation == &operation_multiply_add;
    Source source = source_of(info);
    return source < SOURCE_LSL_BY_REGISTER || source > SOURCE_RRX;
}

static unsigned flags_set_by(const OpInfo *info)
{
    if (info->operation != &operation_logical || !info->variant.form.aarch32)
        return FLAGS_ALL;
    Source source = source_of(info);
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
    info->variant =
        make_variant((Form){.sf = info->variant.form.sf}, (Parameters){.add_sub.source = SOURCE_IMMEDIATE});
}

/* Moves and subtractions of a constant are additions of one. The fewer kinds of op, the more are fused. */
static void prefer_add_immediate(Op *op, OpInfo *info)
{
    Parameters is = parameters_of(&info->variant);
    uint64_t imm = op->imm;
    if (info->operation == &operation_add_sub) {
        if (is_immediate(is.add_sub.source) && !is.add_sub.set_flags && !is.add_sub.compare &&
            !is.add_sub.reverse)
            become_add_immediate(op, info, op->n, is.add_sub.subtract ? -imm : imm);
    } else if (info->operation == &operation_logical && is.logical.logic == LOGIC_MOVE &&
               !is.logical.set_flags) {
        if (is_immediate(is.logical.source))
            become_add_immediate(op, info, REG_ZERO, is.logical.invert ? ~imm : imm);
        else if (is.logical.source == SOURCE_REGISTER && !is.logical.invert)
            become_add_immediate(op, info, op->m, 0);
    }
}

/* Likewise, masking by a constant and AArch32's logical shifts by one are moves of a bit field. */
static void prefer_move_bits(Op *op, OpInfo *info)
{
    Parameters is = parameters_of(&info->variant);
    Form f = info->variant.form;
    if (info->operation != &operation_logical || is.logical.set_flags || is.logical.compare)
        return;
    bool plain_move = is.logical.logic == LOGIC_MOVE && !is.logical.invert;
    uint64_t all = ones(reg_bits(f));
    if (is.logical.logic == LOGIC_AND && is_immediate(is.logical.source))
        *op = (Op){.d = op->d,
                   .n = op->n,
                   .imm = (int64_t)((is.logical.invert ? ~op->imm : op->imm) & all),
                   .retired = op->retired};
    else if (plain_move && is.logical.source == SOURCE_LSL)
        *op = (Op){.d = op->d,
                   .n = op->m,
                   .rotation = -op->amount & 63,
                   .imm = (int64_t)(all << op->amount & all),
                   .retired = op->retired};
    else if (plain_move && is.logical.source == SOURCE_LSR)
        *op = (Op){.d = op->d,
                   .n = op->m,
                   .rotation = op->amount,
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
