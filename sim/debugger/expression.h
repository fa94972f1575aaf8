/* C-like expressions over registers, lanes, variables, symbols and memory. They need only a Scope. */
#pragma once

#include "sim/debugger/operand.h"

enum { MAX_EXPRESSION_DEPTH = 64 };

/* Changes nothing in the machine. The result may point into `text`. */
bool expression_evaluate(Scope *scope, const char *text, Operand *result);
/* Evaluates as much as makes an expression, and moves `*text` past it and the blanks that follow. */
bool expression_evaluate_start(Scope *scope, const char **text, Operand *result);
/* Gives `target` the value of `text`: an expression, or a list in braces. To a floating-point target, a lone
 * 0x number is the bit pattern. */
bool expression_assign(Scope *scope, const Operand *target, const char *text);
