#include "sim/suite/run_to_end.h"

#include "sim/frontend/streams.h"

/* Output is flushed between slices, so that it shows while the guest computes, and survives a kill. */
enum { SLICE_STEPS = 1 << 23 };

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

HalfstepStop run_to_end(HalfstepMachine *machine, Recorder *recorder, ConsoleWatch *watch, uint64_t max_steps)
{
    HalfstepStop stop = halfstep_run(machine, 0); /* under GDB, the guest may have exited already */
    while (stop == HALFSTEP_LIMIT && !caught_signal && halfstep_step_count(machine) < max_steps &&
           flush_output()) {
        uint64_t steps = smaller(max_steps - halfstep_step_count(machine), SLICE_STEPS);
        if (watch && !(steps = smaller(steps, console_watch_poll(watch))))
            break;
        stop = recorder ? recorder_run(recorder, steps) : halfstep_run(machine, steps);
    }
    if (caught_signal)
        return HALFSTEP_INTERRUPTED;
    if (watch && stop != HALFSTEP_INTERRUPTED && stop != HALFSTEP_HOST_ERROR)
        console_watch_finish(watch);
    return stop;
}
