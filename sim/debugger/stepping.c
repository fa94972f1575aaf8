/* The commands that move forward. */
#include "sim/debugger/commands.h"
#include "sim/debugger/frames.h"
#include "sim/debugger/location.h"
#include "sim/debugger/motion.h"

#include <string.h>

enum { MAX_STEPS_SHOWN = 32 };

static bool can_run(Session *session)
{
    return halfstep_run(session->machine, 0) != HALFSTEP_EXITED ||
           session_fail(session,
                        "the program has exited; `run` starts it again, and `reverse-stepi` goes back");
}

static Halt run_to(Session *session, StopPoint *goals, unsigned count)
{
    return move_forward(session, (Route){.steps = HALFSTEP_FOREVER, .goals = goals, .goal_count = count});
}

static bool report_run(Session *session, Halt halt)
{
    return report_arrival(session, (Arrival){.halt = halt, .names_frame = true});
}

/* ---- Running */

bool command_run(Session *session, const char *arguments __attribute__((unused)))
{
    Route route = {.steps = HALFSTEP_FOREVER, .may_stop_at_once = true};
    return session_restart(session) && report_run(session, move_forward(session, route));
}

bool command_start(Session *session, const char *arguments)
{
    return command_tbreak(session, "main") && command_run(session, arguments);
}

bool command_starti(Session *session, const char *arguments __attribute__((unused)))
{
    return session_restart(session) && report_run(session, HALT_ARRIVED);
}

bool command_continue(Session *session, const char *arguments)
{
    uint64_t count;
    if (!can_run(session) || !session_count(session, arguments, 0, &count))
        return false;
    for (StopPoint *point = session->points; count && point < session->points + session->point_count; point++)
        if (point->hit.is_set)
            point->ignore_count = count - 1;
    return report_run(session, run_to(session, NULL, 0));
}

bool command_finish(Session *session, const char *arguments __attribute__((unused)))
{
    StopPoint goal;
    uint64_t inside = session_place(session);
    if (!can_run(session))
        return false;
    if (!find_return(session, session->frame_level, &goal))
        return session_fail(session, "there is no caller to return to");
    fputs("Run till exit from ", stdout);
    show_frame(session, session->scope.frame);
    Halt halt = run_to(session, &goal, 1);
    HalfstepVariable result;
    if (!report_run(session, halt))
        return false;
    if (!goal.hit.is_set || !halfstep_function_result(session->machine, session->symbols, inside, &result))
        return true;
    fputs("Value returned is ", stdout);
    return show_value(session, operand_from_variable(&result), 0);
}

/* ---- Stepping */

typedef enum Entering { ENTER_NOTHING, ENTER_SOURCE, ENTER_EVERYTHING } Entering;

static bool is_interrupt(const HalfstepStep *step)
{
    return step->exception && (!strcmp(step->exception, "IRQ") || !strcmp(step->exception, "FIQ"));
}

/* One instruction, and then the rest of a call or an interrupt that is not to be entered. */
static Halt step_instruction(Session *session, Entering entering, Changes *changes, bool *has_entered)
{
    HalfstepMachine *machine = session->machine;
    HalfstepInstruction insn;
    HalfstepLine line;
    bool is_call = fetch_at_pc(machine, &insn) && (insn.is_call || !strncmp(insn.text, "svc", 3));
    StopPoint goal = {.address = insn.address, .lowest_sp = halfstep_get(machine, HALFSTEP_SP)};
    Halt halt;
    *has_entered = false;
    while ((halt = move_forward(session, (Route){.steps = 1, .changes = changes})) == HALT_ARRIVED &&
           entering != ENTER_EVERYTHING && is_interrupt(halfstep_last_step(machine))) {
        changes->has_gaps = true;
        halt = run_to(session, &goal, 1);
        if (halt != HALT_ARRIVED)
            return halt;
    }
    goal.address += insn.size;
    if (halt != HALT_ARRIVED || !is_call || session_pc(session) == goal.address)
        return halt;
    *has_entered =
        entering == ENTER_EVERYTHING ||
        (entering == ENTER_SOURCE && halfstep_line_at(session->symbols, session_pc(session), &line));
    changes->has_gaps |= !*has_entered;
    return *has_entered ? halt : run_to(session, &goal, 1);
}

static Halt step_line(Session *session, Entering entering, Changes *changes)
{
    HalfstepLine line;
    Region region = {.enters_calls = entering == ENTER_SOURCE};
    bool has_entered = false,
         has_source = halfstep_line_at(session->symbols, session_pc(session), &region.line);
    HalfstepLine latest = region.line;
    for (;;) {
        uint64_t before = halfstep_step_count(session->machine);
        Halt halt = hurry_forward(session, &region);
        bool has_hurried = halfstep_step_count(session->machine) != before;
        if (has_hurried) {
            changes->has_gaps = true;
            changes->write_count = 0; /* they are stale */
        } else if (halt == HALT_ARRIVED) {
            halt = step_instruction(session, entering, changes, &has_entered);
        }
        uint64_t pc = session_pc(session);
        if (halt != HALT_ARRIVED || !has_source)
            return halt;
        if (has_entered) {
            StopPoint body = {.address = skip_prologue(session, pc)};
            changes->has_gaps |= body.address != pc;
            return body.address == pc ? halt : run_to(session, &body, 1);
        }
        if (!halfstep_line_at(session->symbols, pc, &line)) {
            if (function_start(session, pc) != session->shown_function)
                return halt;
        } else if (!is_same_line(&line, &latest)) {
            if (line.starts_here)
                return halt;
            latest = line;
            region_mix_in(&region, &line);
        }
    }
}

static Halt take_stride(Session *session, bool by_line, Entering entering, Changes *changes)
{
    bool has_entered;
    session->passed_step = halfstep_step_count(session->machine);
    return by_line ? step_line(session, entering, changes)
                   : step_instruction(session, entering, changes, &has_entered);
}

static bool step(Session *session, const char *arguments, bool by_line, Entering entering)
{
    uint64_t count;
    if (!can_run(session) || !session_count(session, arguments, 1, &count))
        return false;
    Changes changes;
    Arrival arrival = {.halt = HALT_ARRIVED, .changes = &changes};
    changes_begin(&changes, session->machine);
    if (count > MAX_STEPS_SHOWN && entering == ENTER_EVERYTHING) {
        changes.has_gaps = true;
        session->passed_step = halfstep_step_count(session->machine);
        arrival.halt = move_forward(session, (Route){.steps = count});
        return report_arrival(session, arrival);
    }
    for (uint64_t taken = 0; taken < count && arrival.halt == HALT_ARRIVED; taken++) {
        if (taken && count <= MAX_STEPS_SHOWN) {
            report_arrival(session, arrival);
            changes_begin(&changes, session->machine);
        }
        arrival.halt = take_stride(session, by_line, entering, &changes);
    }
    return report_arrival(session, arrival);
}

bool command_stepi(Session *session, const char *arguments)
{
    return step(session, arguments, false, ENTER_EVERYTHING);
}

bool command_nexti(Session *session, const char *arguments)
{
    return step(session, arguments, false, ENTER_NOTHING);
}

bool command_step(Session *session, const char *arguments)
{
    return step(session, arguments, true, ENTER_SOURCE);
}

bool command_next(Session *session, const char *arguments)
{
    return step(session, arguments, true, ENTER_NOTHING);
}

/* Like `next`, but a jump backward does not end it. */
static Halt leave_loop(Session *session)
{
    HalfstepLine line;
    Region region = {.line.file = "", .last = session_pc(session)};
    uint64_t function = function_start(session, region.last);
    halfstep_line_at(session->symbols, region.last, &region.line);
    Changes unseen;
    changes_begin(&unseen, session->machine);
    Halt halt = take_stride(session, true, ENTER_NOTHING, &unseen);
    while (halt == HALT_ARRIVED && session_pc(session) <= region.last &&
           function_start(session, session_pc(session)) == function) {
        halt = hurry_forward(session, &region);
        bool is_beyond =
            session_pc(session) > region.last &&
            (!halfstep_line_at(session->symbols, session_pc(session), &line) || line.starts_here);
        if (halt == HALT_ARRIVED && !is_beyond)
            halt = step_line(session, ENTER_NOTHING, &unseen);
    }
    return halt;
}

bool command_until(Session *session, const char *location)
{
    StopPoint goals[2] = {0};
    if (!can_run(session))
        return false;
    if (!*location)
        return report_run(session, leave_loop(session));
    return resolve_location(session, location, &goals[0]) &&
           report_run(session,
                      run_to(session, goals, 1 + find_return(session, session->frame_level, &goals[1])));
}
