/* Following a trace into an exception. Those that return a bool say whether to go on. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* By an IRQ, an FIQ or an SError. */
bool trace_is_interrupted(const Lockstep *lockstep);
bool follow_interrupt(Lockstep *lockstep);
/* The trace takes an exception that is not an interrupt, in a step with no instruction. */
bool follow_lone_exception(Lockstep *lockstep);
/* The trace takes an exception in the instruction that the simulator has just executed, or after it. */
bool follow_exception(Lockstep *lockstep, HalfstepStop stop);
