/* Comparing all of one step, and filing what differs. */
#pragma once

#include "sim/trace/lockstep/state.h"

void report_spurious_exception(Lockstep *lockstep);
/* Returns whether to go on. */
bool file_divergence(Lockstep *lockstep);
/* Compares the step that the simulator has just taken. Returns whether to go on. */
bool compare_step(Lockstep *lockstep, HalfstepStop stop);
