/* Registers that the simulator's step writes, and of which the trace has no record. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* `mode` is the one after the step. */
void find_unseen_writes(Lockstep *lockstep, const RegisterSet *seen, unsigned mode);
