/* Following a trace into an exception. Those that return a bool say whether to go on. */
#pragma once

#include "sim/trace/lockstep/state.h"

bool follow_interrupt(Lockstep *lockstep);
/* For an SError or a debug exception that comes between two instructions. */
bool follow_due_exception(Lockstep *lockstep);
/* Takes the exception and its effects from the trace, and counts it under `reason`. */
void resync_exception(Lockstep *lockstep, Tally reason);
/* The trace aborts where it would have fetched an instruction. */
bool follow_fetch_abort(Lockstep *lockstep);
/* The trace takes an exception in the instruction that the simulator has just executed, or after it. */
bool follow_exception(Lockstep *lockstep, HalfstepStop stop);
