/* What is said when the program stops. */
#include <inttypes.h>
#include <string.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/format.h"
#include "sim/debugger/frames.h"
#include "sim/debugger/location.h"
#include "sim/debugger/motion.h"
#include "sim/frontend/text.h"

static void show_held_value(Session *session, const char *label, const Operand *value)
{
    printf("%s = ", label);
    operand_print(stdout, &session->scope, value, 0);
    putchar('\n');
}

static void show_cause(Session *session, const char *label, const Hit *hit)
{
    printf("%s ", label);
    print_address(session, hit->cause.address);
    printf("%s%s\n", hit->cause.size ? ": " : "", hit->cause.text);
}

/* As in GDB, the new value is the one that holds now, whichever way the program went. */
void show_watch_hit(Session *session, const StopPoint *point, bool is_backward)
{
    const Hit *hit = &point->hit;
    if (hit->is_part) {
        fputs("At ", stdout);
        print_address(session, hit->after.address);
        puts(":");
    }
    if (!hit->has_changed) {
        show_held_value(session, "Value", &hit->after);
    } else if (point->number == 0) {
        show_held_value(session, "Before", &hit->before);
        show_held_value(session, "After ", &hit->after);
    } else {
        show_held_value(session, "Old value", is_backward ? &hit->after : &hit->before);
        show_held_value(session, "New value", is_backward ? &hit->before : &hit->after);
    }
    if (!is_backward)
        show_cause(session, hit->has_changed ? "Changed by" : "Accessed by", hit);
}

/* A plain breakpoint's title leads into the frame's line, as in GDB. */
static void show_hits(Session *session, bool is_backward)
{
    StopPoint *breakpoint = NULL;
    putchar('\n');
    for (StopPoint *point = session->points; point < session->points + session->point_count; point++) {
        if (!point->hit.is_set)
            continue;
        if (point->kind == STOP_AT_ADDRESS && !point->hit.detail) {
            breakpoint = breakpoint ? breakpoint : point;
            continue;
        }
        print_stop_point_title(session, point);
        printf("\n%s", point->hit.detail ? point->hit.detail : "");
        if (point->contents)
            show_watch_hit(session, point, is_backward);
        else if (point->kind == STOP_ON_EXCEPTION && !is_backward)
            show_cause(session, "  taken at", &point->hit);
    }
    if (breakpoint) {
        print_stop_point_title(session, breakpoint);
        fputs(", ", stdout);
    }
}

/* Returns whether all that were hit ask for silence. */
static bool queue_commands(Session *session)
{
    bool is_silent = true;
    for (StopPoint *point = session->points; point < session->points + session->point_count; point++) {
        if (point->hit.is_set && point->commands)
            append_lines(session, &session->due_commands, point->commands, "");
        is_silent &= !point->hit.is_set || (point->commands && starts_with(point->commands, "silent\n"));
    }
    return is_silent;
}

static void delete_spent_breakpoints(Session *session)
{
    for (unsigned i = session->point_count; i-- > 0;)
        if (session->points[i].hit.is_set && session->points[i].is_temporary)
            delete_stop_point(session, &session->points[i]);
}

static void show_exit(Session *session)
{
    int status = halfstep_exit_status(session->machine);
    fputs("[The program exited ", stdout);
    if (status)
        printf("with code %d", status);
    else
        fputs("normally", stdout);
    printf(" after %" PRIu64 " instructions]\n", halfstep_step_count(session->machine));
}

static void show_reason(Session *session, Arrival arrival, const char *stuck_because)
{
    switch (arrival.halt) {
    case HALT_HIT:
        show_hits(session, arrival.is_backward);
        delete_spent_breakpoints(session);
        return;
    case HALT_STUCK:
        print_styled(session, STYLE_CHANGED, "\nThe guest cannot go on: %s", stuck_because);
        break;
    case HALT_LIMIT: fputs("\nThe instruction limit was reached.", stdout); break;
    case HALT_INTERRUPTED: fputs("\nInterrupted.", stdout); break;
    case HALT_HISTORY_START: fputs("\nNo more reverse-execution history.", stdout); break;
    default: return;
    }
    putchar('\n');
}

/* Returns whether there were any. */
static bool delete_orphaned_watchpoints(Session *session)
{
    unsigned count = session->point_count;
    for (StopPoint *point = session->points; point < session->points + session->point_count;) {
        if (!frame_has_ended(session, point) || point->hit.is_set) {
            point++;
            continue;
        }
        printf("\nWatchpoint %d is deleted, because the program has left the frame of its variables.\n",
               point->number);
        delete_stop_point(session, point);
    }
    return session->point_count < count;
}

bool report_arrival(Session *session, Arrival arrival)
{
    char stuck_because[1024];
    snprintf(stuck_because, sizeof stuck_because, "%s", halfstep_error(session->machine));
    viewer_follow(session->viewer, session->machine, session->symbols);
    session_select_innermost(session);
    session->listed.file = NULL;
    session->has_moved = true;
    session->stop_count++;
    if (arrival.halt == HALT_HIT && queue_commands(session)) {
        delete_spent_breakpoints(session);
        return true;
    }
    session_start_line(session);
    if (arrival.halt == HALT_FAILED)
        return false;
    if (arrival.halt == HALT_EXITED) {
        show_exit(session);
        return true;
    }
    if (arrival.changes)
        changes_show(session, arrival.changes, arrival.is_backward);
    arrival.names_frame |= delete_orphaned_watchpoints(session);
    show_reason(session, arrival, stuck_because);
    show_position(session, arrival.names_frame || arrival.halt != HALT_ARRIVED);
    show_displays(session);
    return true;
}
