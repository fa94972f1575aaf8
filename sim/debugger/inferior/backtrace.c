#include "sim/debugger/inferior/backtrace.h"

bool unwind_to(const Inferior *inferior, uint64_t level, Backtrace *stack)
{
    size_t wanted = (level < MAX_FRAMES ? level : MAX_FRAMES) + 1;
    stack->count = halfstep_backtrace(inferior->machine, inferior->symbols, stack->frames, wanted);
    return level < stack->count;
}
