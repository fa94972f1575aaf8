/* What a name in an expression means. */
#pragma once

#include "sim/debugger/operand.h"
#include "sim/frontend/text.h"

enum { MAX_NAME_SIZE = 512 };

/* A register, with a lane view or a flag if `suffix` starts with one: ".8h", ".h[3]", ".ufc". Moves `*suffix`
 * past what it uses. */
bool register_operand(Scope *scope, const char *name, const char **suffix, Operand *operand);
/* A variable, or else a symbol. */
bool program_operand(Scope *scope, const char *name, Operand *operand);
/* By its name less the "$". Null if it has not been set. */
const UserVariable *find_user_variable(const Scope *scope, const char *name);
/* "$", "$$", "$3" or "$steps", less the first "$". */
bool history_operand(Scope *scope, const char *name, Operand *operand);
/* Reads a type such as "f16" or "unsigned long *", moving `*text` past it. False if there is none. */
bool scan_type(Scope *scope, const char **text, HalfstepType *type);
