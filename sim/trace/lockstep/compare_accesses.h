/* Comparing the memory accesses of a step that the simulator has taken. */
#pragma once

#include "sim/trace/lockstep/state.h"

void compare_accesses(Lockstep *lockstep);
