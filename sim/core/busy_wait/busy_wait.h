/* Moves the clock past the rounds of a busy-wait that would make no difference to the guest.
 *
 * A guest that uses the timer is reviewed now and then. A review looks for the longest stretch of time in
 * which it can prove that the current loop only waits. When reviews happen and what they find depend on guest
 * state alone, so it makes no difference whether the guest runs, is traced or is replayed. */
#pragma once

#include "halfstep.h"

/* For a board to call once it has polled its devices. Holds the review if it is due, and brings next_event
 * forward to the next. Returns whether the clock moved, which is never as far as next_event was. */
bool skip_busy_wait(HalfstepMachine *machine);
