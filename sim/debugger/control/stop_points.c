#include "sim/debugger/control/stop_points.h"

#include <stdlib.h>
#include <string.h>

#include "sim/debugger/inferior/backtrace.h"

void stop_point_free(StopPoint *point)
{
    free(point->text);
    free(point->condition);
    free(point->commands);
    free(point->contents);
    free(point->mismatches);
    free(point->hit.detail);
}

void delete_stop_point(StopPointList *points, StopPoint *point)
{
    stop_point_free(point);
    memmove(point, point + 1, (points->items + --points->count - point) * sizeof *point);
}

bool find_return(const Inferior *inferior, size_t level, StopPoint *breakpoint)
{
    Backtrace stack;
    if (!unwind_to(inferior, level + 1, &stack))
        return false;
    uint64_t cfa = stack.frames[level].cfa;
    *breakpoint = (StopPoint){.address = stack.frames[level + 1].pc,
                              .lowest_sp = cfa ? cfa : halfstep_get(inferior->machine, HALFSTEP_SP)};
    return true;
}
