#include "sim/debugger/control/reverse_stepping.h"

#include "sim/debugger/control/range_stepping.h"
#include "sim/debugger/inferior/functions.h"
#include "sim/frontend/instructions.h"
#include "sim/frontend/streams.h"

bool has_history(const RunControl *control)
{
    return inferior_step_count(control->inferior) > halfstep_history_start(control->inferior->machine);
}

StopReason undo_instruction(RunControl *control, bool enters_source)
{
    const Inferior *inferior = control->inferior;
    HalfstepInstruction insn;
    HalfstepLine line;
    uint64_t from = inferior_pc(inferior);
    StopPoint call = {.lowest_sp = halfstep_get(inferior->machine, HALFSTEP_SP)};
    if (!has_history(control))
        return REASON_NO_HISTORY;
    StopReason reason =
        caught_signal ? REASON_INTERRUPTED : seek_to_step(control, inferior_step_count(inferior) - 1);
    bool has_returned = reason == REASON_DONE && fetch_at_pc(inferior->machine, &insn) && !insn.has_target &&
                        insn.address + insn.size != from && find_call(inferior, from, &call.address);
    if (!has_returned || (enters_source && halfstep_line_at(inferior->symbols, insn.address, &line)))
        return reason;
    return back_to(control, &call, true);
}

StopReason undo_line(RunControl *control, bool enters_source)
{
    const Inferior *inferior = control->inferior;
    HalfstepLine line;
    StepRange range = {.enters_calls = enters_source};
    StopReason reason = undo_instruction(control, enters_source);
    if (reason != REASON_DONE || !halfstep_line_at(inferior->symbols, inferior_pc(inferior), &range.line))
        return reason;
    uint64_t earliest;
    do {
        reason = range_step_backward(control, &range);
        earliest = inferior_step_count(inferior);
        reason = reason == REASON_DONE ? undo_instruction(control, enters_source) : reason;
    } while (reason == REASON_DONE && halfstep_line_at(inferior->symbols, inferior_pc(inferior), &line) &&
             is_same_line(&line, &range.line));
    return reason == REASON_DONE || reason == REASON_NO_HISTORY ? seek_to_step(control, earliest) : reason;
}
