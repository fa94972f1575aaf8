/* Running the machine, forward or backward, until something stops it. */
#pragma once

#include "sim/debugger/changes.h"

typedef enum Halt {
    HALT_ARRIVED, /* the steps were taken, or a goal was reached */
    HALT_HIT,     /* the stop points concerned have hit.is_set */
    HALT_EXITED,
    HALT_STUCK,
    HALT_LIMIT,
    HALT_INTERRUPTED,
    HALT_HISTORY_START,
    HALT_FAILED, /* and that has been reported */
} Halt;

enum { MAX_GOALS = 64, MAX_MIXED_LINES = 8 };

typedef struct Route {
    uint64_t steps;
    StopPoint *goals; /* a command's own stop points */
    unsigned goal_count;
    bool ignores_stop_points; /* the user's */
    bool may_stop_at_once;    /* at a breakpoint on the first instruction */
    Changes *changes;         /* unless null, told of every step */
} Route;

Halt move_forward(Session *session, Route route);
/* Ends just before the step that a stop point is about. */
Halt move_backward(Session *session, Route route);
/* Goes to a step count that history covers. */
Halt move_to_step(Session *session, uint64_t step);

/* The part of the innermost function that a command is stepping out of: a line, and all up to `last`. */
typedef struct Region {
    HalfstepLine line;
    HalfstepLine mixed_in[MAX_MIXED_LINES]; /* by an optimiser: part of it, but for where they start */
    unsigned mixed_count;
    uint64_t last;
    bool enters_calls;
    uint64_t strides, patience; /* taken in it so far, and how many it takes to hurry; both start as 0 */
} Region;

void region_mix_in(Region *region, const HalfstepLine *line);
/* Call after each stride that stays in a region. Where it turns out to hold a long loop, these run at full
 * speed towards its edge: forward, to the first instruction beyond it at most; backward, not out of it. */
Halt hurry_forward(Session *session, Region *region);
Halt hurry_backward(Session *session, Region *region);

/* What a command that has moved adds to the report of where it stopped. */
typedef struct Arrival {
    Halt halt;
    bool is_backward;
    bool names_frame; /* even if the function is the same as at the last stop */
    const Changes *changes;
} Arrival;

/* Says why the program stopped and where. Returns what the command should. */
bool report_arrival(Session *session, Arrival arrival);
/* Writes the values and the instruction of a watchpoint's hit. */
void show_watch_hit(Session *session, const StopPoint *point, bool is_backward);
