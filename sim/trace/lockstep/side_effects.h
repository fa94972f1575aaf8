/* What a step changes that a trace may not show: buffers that semihosting fills, and system registers. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Notes what a semihosting call or a write to a system register has changed out of sight. */
typedef enum CallKind { CALL_SEMIHOSTING, CALL_FIRMWARE, CALL_LINUX } CallKind;

/* For a call that leaves the simulated processor, and may end the program. */
void note_exit(Lockstep *lockstep, CallKind kind);
void note_side_effects(Lockstep *lockstep);
/* For every step of a trace from the virt board, two of whose devices change memory. */
void note_stores_to_board(Lockstep *lockstep);
