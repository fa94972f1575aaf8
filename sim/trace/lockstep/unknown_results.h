/* Results that are taken from the trace, because the architecture makes them UNKNOWN or IMPLEMENTATION
 * DEFINED, or because they depend on an input that the trace has not given. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Whether the instruction is for the device alone to execute: a firmware call or its own system register. */
bool is_beyond_simulation(Lockstep *lockstep);
bool has_unknown_inputs(const Lockstep *lockstep);
/* Whether this step's results are such. If so, the reason is tallied, once for the step. */
bool results_are_unknown(Lockstep *lockstep);
