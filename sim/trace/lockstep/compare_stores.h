/* Comparing stores both ways: those that the trace shows, and those that only the simulator makes. */
#pragma once

#include "sim/trace/lockstep/state.h"

void compare_stores(Lockstep *lockstep);
