/* The run loop of `halfstep run` and `halfstep test`. */
#pragma once

#include "sim/suite/console_verdict.h"
#include "sim/trace/record/recorder.h"

/* Runs until the guest stops, the step count is `max_steps`, caught_signal is set or the console gives a
 * verdict. `recorder` and `watch` may be null. */
HalfstepStop run_to_end(HalfstepMachine *machine, Recorder *recorder, ConsoleWatch *watch,
                        uint64_t max_steps);
