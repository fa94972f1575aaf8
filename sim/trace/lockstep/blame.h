/* Pinning a divergence on the current step. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Fills in all but the differences: the instruction, those before it, and the registers. */
void blame_step(Lockstep *lockstep, Divergence *divergence);
