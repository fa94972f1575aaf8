/* What a step changes that a trace may not show: buffers that semihosting fills, and system registers. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Notes what a semihosting call or a write to a system register has changed out of sight. */
void note_side_effects(Lockstep *lockstep);
