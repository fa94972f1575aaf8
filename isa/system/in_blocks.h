/* System instructions that a kernel runs often join blocks. One that turns out to trap or fault, or to change
 * something that blocks depend on, is given up and run again as a step. */
#pragma once

#include "isa/operation.h"

/* For an operation of KIND_SYSTEM. */
bool system_op_can_join_block(const Operation *operation, const Op *op);
/* The handler for an op that has no specialisation: run_unspecialised(), or one that is quicker, for which it
 * prepares the op. */
Handler unspecialised_handler(const Operation *operation, Op *op);
