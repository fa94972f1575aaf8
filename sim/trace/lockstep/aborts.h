/* Which of a trace's aborts the simulator can decide, and which depend on the device's bus. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Whether the trace's exception comes from its MMU or its bus. */
bool trace_aborts(Lockstep *lockstep);
/* The same, with a syndrome that rules out a debug exception, which AArch32 takes as an abort too. */
bool trace_reports_fault(Lockstep *lockstep);
/* Whether the trace's abort may come from what is not simulated: at the PC, or in the step just taken. */
bool bus_may_refuse_fetch(Lockstep *lockstep);
bool abort_is_devices_choice(Lockstep *lockstep);
/* What the simulator's step would have done but for its data abort, or null. Some of that may have happened
 * on a device, if it makes several accesses. */
const HalfstepStep *step_without_abort(Lockstep *lockstep);

/* An external abort from Non-secure state into Monitor mode is reported in the Secure DFSR and its kin.
 * Traces have no name for those copies, so each is unknown from such an abort until it is next written. */
void note_unseen_fault_report(Lockstep *lockstep);
void note_write_to_bank(Lockstep *lockstep, int id);
bool holds_unseen_fault_report(Lockstep *lockstep, int id);
