/* Which of a trace's aborts the simulator can decide, and which depend on the device's bus. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Whether the trace's exception comes from its MMU or its bus. */
bool trace_aborts(Lockstep *lockstep);
/* Whether the trace's abort may come from what is not simulated: at the PC, or in the step just taken. */
bool bus_may_refuse_fetch(Lockstep *lockstep);
bool abort_is_devices_choice(Lockstep *lockstep);
/* What the simulator's step would have done but for its data abort, or null. Some of that may have happened
 * on a device, if it makes several accesses. */
const HalfstepStep *step_without_abort(Lockstep *lockstep);
