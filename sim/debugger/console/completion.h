/* What Tab offers. */
#pragma once

#include "sim/debugger/console/command.h"
#include "sim/debugger/expr/scope.h"

/* Gives Readline its completer, which keeps both pointers. */
void install_completion(const CommandGroup *table, const Scope *scope);
