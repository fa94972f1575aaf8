/* The kinds of UNPREDICTABLE encoding, and the one choice made for each. A table names a kind without its
 * prefix; a set of them is a mask of 1 << kind. */
#pragma once

#include "fp/base.h"

typedef enum Unpredictable {
    /* These are undefined. */
    UNPREDICTABLE_PC_OPERAND,
    UNPREDICTABLE_REGISTER_LIST,
    UNPREDICTABLE_REGISTER_PAIR,
    UNPREDICTABLE_FIELD_VALUE,
    /* These execute. */
    UNPREDICTABLE_SHOULD_BE,
    UNPREDICTABLE_WRITEBACK,
    UNPREDICTABLE_SAME_REGISTER,
    UNPREDICTABLE_IT_BLOCK,
    UNPREDICTABLE_CONDITIONAL,
    UNPREDICTABLE_COUNT,
} Unpredictable;

_Static_assert(UNPREDICTABLE_COUNT <= 32, "there are more kinds than a 32-bit mask of them holds");

INLINE bool unpredictable_is_undefined(uint32_t kinds)
{
    return (kinds & ones(UNPREDICTABLE_SHOULD_BE)) != 0;
}

/* Describes the first of the kinds. */
const char *describe_unpredictable(uint32_t kinds);
