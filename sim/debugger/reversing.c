/* The commands that move backward. */
#include <inttypes.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/frames.h"
#include "sim/debugger/location.h"
#include "sim/debugger/motion.h"

static uint64_t steps_now(const Session *session)
{
    return halfstep_step_count(session->machine);
}

static bool has_history(const Session *session)
{
    return steps_now(session) > halfstep_history_start(session->machine);
}

static bool can_reverse(Session *session)
{
    return has_history(session) || session_fail(session, "there is no history before this instruction");
}

static bool report_reversal(Session *session, Halt halt)
{
    return report_arrival(session, (Arrival){.halt = halt, .is_backward = true, .names_frame = true});
}

static Halt back_to(Session *session, StopPoint *goal, bool ignores_stop_points)
{
    return move_backward(session,
                         (Route){HALFSTEP_FOREVER, goal, 1, .ignores_stop_points = ignores_stop_points});
}

/* ---- Finding how far back a step goes. No stop point is heeded on the way. */

static Halt undo_instruction(Session *session, bool enters_source)
{
    HalfstepInstruction insn;
    HalfstepLine line;
    uint64_t from = session_pc(session);
    StopPoint call = {.lowest_sp = halfstep_get(session->machine, HALFSTEP_SP)};
    if (!has_history(session))
        return HALT_HISTORY_START;
    Halt halt = caught_signal ? HALT_INTERRUPTED : move_to_step(session, steps_now(session) - 1);
    bool has_returned = halt == HALT_ARRIVED && fetch_at_pc(session->machine, &insn) && !insn.has_target &&
                        insn.address + insn.size != from && find_call(session, from, &call.address);
    if (!has_returned || (enters_source && halfstep_line_at(session->symbols, insn.address, &line)))
        return halt;
    return back_to(session, &call, true);
}

/* To where the line of the instruction before this one began. */
static Halt undo_line(Session *session, bool enters_source)
{
    HalfstepLine line;
    Region region = {.enters_calls = enters_source};
    Halt halt = undo_instruction(session, enters_source);
    if (halt != HALT_ARRIVED || !halfstep_line_at(session->symbols, session_pc(session), &region.line))
        return halt;
    uint64_t earliest;
    do {
        halt = hurry_backward(session, &region);
        earliest = steps_now(session);
        halt = halt == HALT_ARRIVED ? undo_instruction(session, enters_source) : halt;
    } while (halt == HALT_ARRIVED && halfstep_line_at(session->symbols, session_pc(session), &line) &&
             is_same_line(&line, &region.line));
    return halt == HALT_ARRIVED || halt == HALT_HISTORY_START ? move_to_step(session, earliest) : halt;
}

/* ---- Commands */

static bool undo_steps(Session *session, uint64_t count)
{
    Changes changes;
    changes_begin(&changes, session->machine);
    changes.has_gaps = count != 1;
    Halt halt = move_backward(session, (Route){.steps = count, .changes = count == 1 ? &changes : NULL});
    return report_arrival(session, (Arrival){.halt = halt, .is_backward = true, .changes = &changes});
}

static bool undo_strides(Session *session, const char *arguments, Halt (*undo)(Session *, bool), bool enters)
{
    uint64_t count, origin = steps_now(session);
    if (!can_reverse(session) || !session_count(session, arguments, 1, &count))
        return false;
    Halt halt = HALT_ARRIVED;
    while (count-- && halt == HALT_ARRIVED)
        halt = undo(session, enters);
    if (halt != HALT_ARRIVED && halt != HALT_HISTORY_START)
        return report_reversal(session, halt);
    uint64_t distance = halt == HALT_ARRIVED ? origin - steps_now(session) : HALFSTEP_FOREVER;
    return move_to_step(session, origin) == HALT_ARRIVED && undo_steps(session, distance);
}

bool command_reverse_stepi(Session *session, const char *arguments)
{
    uint64_t count;
    return can_reverse(session) && session_count(session, arguments, 1, &count) && undo_steps(session, count);
}

bool command_reverse_nexti(Session *session, const char *arguments)
{
    return undo_strides(session, arguments, undo_instruction, false);
}

bool command_reverse_step(Session *session, const char *arguments)
{
    return undo_strides(session, arguments, undo_line, true);
}

bool command_reverse_next(Session *session, const char *arguments)
{
    return undo_strides(session, arguments, undo_line, false);
}

bool command_reverse_continue(Session *session, const char *arguments __attribute__((unused)))
{
    return can_reverse(session) &&
           report_reversal(session, move_backward(session, (Route){.steps = HALFSTEP_FOREVER}));
}

bool command_reverse_finish(Session *session, const char *arguments __attribute__((unused)))
{
    StopPoint goal;
    if (!find_return(session, session->frame_level, &goal) ||
        !find_call(session, goal.address, &goal.address))
        return session_fail(session, "there is no call to go back to");
    return can_reverse(session) && report_reversal(session, back_to(session, &goal, false));
}

static bool find_write(Session *session, StopPoint *goal)
{
    uint64_t origin = steps_now(session);
    Halt halt = back_to(session, goal, true);
    if (halt == HALT_HISTORY_START)
        return move_to_step(session, origin) == HALT_ARRIVED &&
               session_fail(session, "nothing has written %s in the %" PRIu64 " instructions of history",
                            goal->text, origin - halfstep_history_start(session->machine));
    if (halt == HALT_ARRIVED) {
        uint64_t distance = origin - steps_now(session);
        print_styled(session, STYLE_STRONG, "%s was last written here, %" PRIu64 " instruction%s back",
                     goal->text, distance, distance == 1 ? "" : "s");
        putchar('\n');
        show_watch_hit(session, goal, true);
    }
    return report_reversal(session, halt);
}

bool command_last_write(Session *session, const char *expression)
{
    StopPoint goal = {.access = HALFSTEP_WATCH_WRITE, .on_any_write = true};
    bool found = prepare_watch(session, expression, &goal) && find_write(session, &goal);
    stop_point_free(&goal);
    return found;
}

bool command_seek(Session *session, const char *arguments)
{
    uint64_t step, now = steps_now(session), oldest = halfstep_history_start(session->machine);
    if (!session_count(session, arguments, 0, &step))
        return false;
    if (step < oldest)
        return session_fail(session, "history goes back only to step %" PRIu64, oldest);
    Halt halt = step <= now
                    ? move_to_step(session, step)
                    : move_forward(session, (Route){.steps = step - now, .ignores_stop_points = true});
    return report_arrival(session, (Arrival){.halt = halt, .names_frame = true});
}

bool command_info_record(Session *session, const char *arguments __attribute__((unused)))
{
    printf("This is step %" PRIu64 ". History goes back to step %" PRIu64 ".\n", steps_now(session),
           halfstep_history_start(session->machine));
    return true;
}
