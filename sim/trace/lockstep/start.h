/* Where a lockstep check starts: the program's memory, and the trace's initial state. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Both return false with the error set. */
bool load_program(Lockstep *lockstep);
bool take_initial_state(Lockstep *lockstep);
/* Null if the trace, whose first step is the current one, starts where its program does. */
const char *why_not_from_entry(const Lockstep *lockstep);
