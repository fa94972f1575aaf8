/* What a name in an expression means: a register, a variable, a symbol or a type. */
#pragma once

#include "sim/debugger/expr/value.h"

enum { MAX_NAME_SIZE = 512 };

/* A register, with a lane view or a flag if `suffix` starts with one: ".8h", ".h[3]", ".ufc". Moves `*suffix`
 * past what it uses. */
bool value_of_register(Scope *scope, const char *name, const char **suffix, Value *value);
/* A variable, or else a symbol. */
bool value_of_variable(Scope *scope, const char *name, Value *value);
/* Reads a type such as "f16" or "unsigned long *", moving `*text` past it. False if there is none. */
bool scan_type(Scope *scope, const char **text, HalfstepType *type);
