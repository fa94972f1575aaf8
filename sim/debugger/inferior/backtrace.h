/* The chain of calls. */
#pragma once

#include "sim/debugger/inferior/inferior.h"

enum { MAX_FRAMES = 1024 };

typedef struct Backtrace {
    size_t count;
    HalfstepFrame frames[MAX_FRAMES + 1];
} Backtrace;

/* Unwinds as far as a level, 0 being the innermost, and returns whether there is such a frame. */
bool unwind_to(const Inferior *inferior, uint64_t level, Backtrace *stack);

/* An address within what the frame is executing. A return address may belong to the next line or function. */
static inline uint64_t frame_place(const HalfstepFrame *frame)
{
    return frame->pc - frame->is_caller;
}
