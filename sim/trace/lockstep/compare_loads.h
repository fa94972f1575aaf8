/* Comparing what a trace reads with what memory is known to hold. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Compares or learns what the trace reads, and puts it where the simulator will find it. */
void settle_loads(Lockstep *lockstep);
/* These two are for a step whose accesses are not the trace's, one for one. */
void find_stray_loads(Lockstep *lockstep);
void find_unseen_loads(Lockstep *lockstep);
/* Looks among the loads for the cause of the differences that were found. */
void blame_loads(Lockstep *lockstep);
