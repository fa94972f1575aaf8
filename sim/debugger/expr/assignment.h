/* Assignment to registers, lanes, memory and convenience variables. Nothing is written unless all of the
 * right side is good. */
#pragma once

#include "sim/debugger/expr/value.h"

/* Gives `target` the value of `text`: an expression, or a list in braces. To a floating-point target, a lone
 * 0x number is the bit pattern. */
bool expression_assign(Scope *scope, const Value *target, const char *text);
/* Whether the text starts with "TARGET =". */
bool is_assignment(Scope *scope, const char *text);
/* Carries out "TARGET = VALUE", and gives the target. The scope must have saved values. `changes_machine` is
 * set to false if the target was a convenience variable. */
bool evaluate_assignment(Scope *scope, const char *text, Value *target, bool *changes_machine);
