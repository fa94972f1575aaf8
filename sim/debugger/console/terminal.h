/* The prompt, with line editing, completion and a history of typed lines. */
#pragma once

#include "sim/debugger/console/interpreter.h"
#include "sim/debugger/expr/scope.h"
#include "sim/viewer/viewer.h"

/* Executes typed lines, and the commands that the window's keys stand for, until the input or the session
 * ends. Names are completed from `scope`. */
void read_terminal(Interpreter *interpreter, const Scope *scope, Viewer *viewer);
