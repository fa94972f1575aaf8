/* Watching memory, a register or an expression. */
#pragma once

#include "sim/debugger/control/stop_points.h"

/* Makes `point` watch what the text gives; a bare address means the word there. The caller has set its
 * `access` and `on_any_write`. A failure leaves its reason in the inferior's scope. */
bool prepare_watch(Inferior *inferior, const char *text, StopPoint *point);
/* Reads the watched value again. Call it before the machine runs from somewhere new. */
void watchpoint_refresh(Scope *scope, StopPoint *point);
/* Whether the step just taken hits it. If so, `hit` has been filled in, but for its step. */
bool watchpoint_is_hit(Scope *scope, StopPoint *point, const HalfstepStep *step, Hit *hit);
