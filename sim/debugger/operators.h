/* What C's operators do to operands. Each leaves its result in the first. */
#pragma once

#include "sim/debugger/operand.h"

/* An operator of one character is that character. */
enum {
    OPERATOR_EQUAL = 256,
    OPERATOR_UNEQUAL,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_BOTH,
    OPERATOR_EITHER,
};

Operand operand_from_truth(bool truth);
bool apply_unary(Scope *scope, int symbol, Operand *operand);
/* All but && and ||, which do not always evaluate their right side. */
bool apply_binary(Scope *scope, int symbol, Operand *left, const Operand *right);
bool apply_cast(Scope *scope, HalfstepType type, Operand *operand);
bool apply_index(Scope *scope, Operand *operand, const Operand *index);
/* A member of a structure, or else a type to see the bits as: "buffer.f16". */
bool apply_dot(Scope *scope, Operand *operand, const char *name);
