/* The chain of calls. */
#pragma once

#include "sim/debugger/session.h"

enum { MAX_LOCALS = 256 };

/* Makes `goal` the return from the frame at a level, 0 being the innermost. False if no caller is known. */
bool find_return(Session *session, size_t level, StopPoint *goal);
/* The address of the call that returns here. */
bool find_call(Session *session, uint64_t return_address, uint64_t *address);
/* Writes "main (argc=1) at demo.c:12" and ends the line. Null is the innermost frame. */
void show_frame(Session *session, const HalfstepFrame *frame);

/* Makes a watchpoint last only as long as the selected frame, if that frame's caller is known. */
void bind_to_frame(Session *session, StopPoint *point);
/* Whether the frame that a watchpoint is bound to is known to be gone. */
bool frame_has_ended(Session *session, const StopPoint *point);
