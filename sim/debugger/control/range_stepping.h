/* Range stepping: crossing a loop at full speed, with breakpoints on the ways in or out of it, where single
 * steps would take too long. */
#pragma once

#include "sim/debugger/control/resume.h"

enum { MAX_INTERLEAVED_LINES = 8 };

/* The part of the innermost function that a command is stepping out of: a line, and all up to `last`. */
typedef struct StepRange {
    HalfstepLine line;
    /* Lines that an optimiser has mixed into it. They belong to the range, except where they start. */
    HalfstepLine interleaved[MAX_INTERLEAVED_LINES];
    unsigned interleaved_count;
    uint64_t last;
    bool enters_calls;
    /* The single steps taken in it, and how many more than usual must pass before range stepping is tried.
     * Both start as 0. */
    uint64_t steps_taken, extra_threshold;
} StepRange;

void range_add_interleaved(StepRange *range, const HalfstepLine *line);
/* Call one of these after each single step that stays in the range. They do nothing until it turns out to
 * hold a long loop. Then they run towards its boundary: forward, at most to the first instruction beyond it;
 * backward, never out of it. */
StopReason range_step_forward(RunControl *control, StepRange *range);
StopReason range_step_backward(RunControl *control, StepRange *range);
