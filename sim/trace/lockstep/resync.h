/* Giving the simulator the trace's state after a step, so that one difference does not breed more. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Gives the simulator every register value of the step. */
void resync_registers(Lockstep *lockstep);
void resync_stores(Lockstep *lockstep);
/* Goes where the trace goes next. */
void resync_pc(Lockstep *lockstep);
/* All three, for a step that is not compared. */
void resync_step(Lockstep *lockstep);
/* Takes back the simulator's step. What it stored becomes stale. */
void undo_step(Lockstep *lockstep);
/* For an instruction that wrote a register which the traced processor turns out to lack. */
void undo_system_writes(Lockstep *lockstep);
/* Brings `before` up to date for the next step. */
void remember_registers(Lockstep *lockstep);
