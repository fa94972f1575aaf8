/* Why a register's record may differ from the simulator's value, though the device is right. */
#pragma once

#include "sim/trace/lockstep/state.h"

/* Of the bits that a record shows as X, those that may be so because they were unknown before the step. */
Bits unknown_from_before(Lockstep *lockstep, int id, Bits unknown);
/* Whether there is a good reason for the bits in `wrong` to differ. `unknown` has those of them that are X.
 */
bool is_excused(Lockstep *lockstep, const TraceWrite *write, int id, Bits wrong, Bits unknown, unsigned mode);
