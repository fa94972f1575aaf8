#include "sim/core/blocks/unread_flags.h"

#include "isa/integer/arithmetic.h"
#include "isa/parameters.h"

enum { FLAGS_NZ = 1, FLAGS_C = 2, FLAGS_V = 4, FLAGS_ALL = 7 };

/* For an op that is add_sub() or logical(). */
static Source source_of(const OpInfo *info)
{
    Parameters is = parameters_of(&info->variant);
    return info->operation == &operation_add_sub ? is.add_sub.source : is.logical.source;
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

void drop_unread_flags(OpInfo *infos, unsigned count)
{
    unsigned live = FLAGS_ALL;
    for (OpInfo *info = infos + count; info-- > infos;) {
        int parameter = info->operation->set_flags;
        if (info->operation == &operation_compare_and_branch) {
            live = 0;
        } else if (!hides_flags(info)) {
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
