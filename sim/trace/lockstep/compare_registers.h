/* Comparing registers both ways: what the trace writes, and what only the simulator does. */
#pragma once

#include "sim/trace/lockstep/state.h"

void compare_registers(Lockstep *lockstep);
