/* Breakpoints, watchpoints and catchpoints: what they are, and that they were hit. */
#pragma once

#include "sim/debugger/control/stop_points.h"
#include "sim/debugger/output/output.h"

/* Writes "Breakpoint 1 at 0x40000124: file demo.c, line 12." or the like. */
void show_new_stop_point(const Output *output, HalfstepSymbols *symbols, const StopPoint *point);
/* Writes the table of `info breakpoints`. */
void show_stop_points(const Output *output, HalfstepSymbols *symbols, const StopPointList *points);
/* Writes the values and the instruction of a watchpoint's hit. */
void show_watch_hit(const Output *output, Inferior *inferior, const StopPoint *point, bool is_backward);
/* Writes all that were hit. A plain breakpoint's title is left to lead into the frame's line, as in GDB. */
void show_hits(const Output *output, Inferior *inferior, const StopPointList *points, bool is_backward);
