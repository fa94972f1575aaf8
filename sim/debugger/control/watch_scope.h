/* A watchpoint that names a local variable belongs to that variable's frame, and lasts as long as it does. */
#pragma once

#include "sim/debugger/control/stop_points.h"

/* Binds a watchpoint to the selected frame, if that frame's caller is known. */
void bind_to_frame(const Inferior *inferior, StopPoint *point);
/* Whether the frame that a watchpoint is bound to is known to be gone. */
bool watch_scope_has_ended(const Inferior *inferior, const StopPoint *point);
/* Evaluates among the variables of the frame that the point is bound to, or else of the innermost. */
bool evaluate_in_watch_scope(Scope *scope, const StopPoint *point, const char *text, Value *value);
