/* Catching floating-point events, exceptions and instructions. */
#pragma once

#include "sim/debugger/control/stop_points.h"

/* Whether the step just taken hits the point. If so, `hit` has been filled in, but for its step. */
bool fp_catchpoint_is_hit(HalfstepMachine *machine, const StopPoint *point, const HalfstepStep *step,
                          Hit *hit);
bool exception_catchpoint_is_hit(HalfstepMachine *machine, const StopPoint *point, const HalfstepStep *step,
                                 Hit *hit);
/* Whether the instruction at the PC, which has yet to run, matches the point's pattern. */
bool instruction_catchpoint_is_hit(HalfstepMachine *machine, const StopPoint *point);
