/* Moving the guest either way for GDB, and reporting why it stops. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/gdb/session.h"

enum { SLICE_STEPS = 1 << 22 };

/* The protocol's numbers, which are not the host's. */
typedef enum Signal {
    SIGNAL_INT = 2,
    SIGNAL_ILL = 4,
    SIGNAL_TRAP = 5,
    SIGNAL_ABRT = 6,
    SIGNAL_BUS = 10,
    SIGNAL_SEGV = 11,
    SIGNAL_SYS = 12,
    SIGNAL_XCPU = 24,
} Signal;

/* ---- Breakpoints and watchpoints */

static bool is_watchpoint(Point point)
{
    return point.type >= POINT_WRITE;
}

static HalfstepWatch watch_kind(Point point)
{
    return point.type == POINT_WRITE  ? HALFSTEP_WATCH_WRITE
           : point.type == POINT_READ ? HALFSTEP_WATCH_READ
                                      : HALFSTEP_WATCH_ACCESS;
}

static bool take_point(Fields *fields, Point *point)
{
    uint64_t type;
    if (!take_number(fields, &type) || type > POINT_ACCESS || !take_text(fields, ",") ||
        !take_number(fields, &point->address) || !take_text(fields, ",") ||
        !take_number(fields, &point->size))
        return false;
    point->type = type;
    if (!is_watchpoint(*point))
        point->size = 0; /* it is the size of a breakpoint instruction, and none is ever placed */
    return at_end(fields);
}

static Point *find_point(GdbStub *stub, Point wanted)
{
    for (Point *point = stub->points; point < stub->points + stub->point_count; point++)
        if (point->type == wanted.type && point->address == wanted.address && point->size == wanted.size)
            return point;
    return NULL;
}

static void remove_point(GdbStub *stub, Point *point)
{
    if (is_watchpoint(*point))
        halfstep_remove_watchpoint(stub->machine, point->address, point->size, watch_kind(*point));
    else
        halfstep_remove_breakpoint(stub->machine, point->address);
    *point = stub->points[--stub->point_count];
}

void remove_all_points(GdbStub *stub)
{
    while (stub->point_count)
        remove_point(stub, stub->points);
}

/* A packet may be sent twice, so inserting and removing are idempotent. */
bool handle_insert_point(GdbStub *stub, Fields *fields)
{
    Point point;
    if (!take_point(fields, &point))
        return false;
    if (!find_point(stub, point)) {
        if (stub->point_count == MAX_POINTS ||
            !(is_watchpoint(point)
                  ? halfstep_add_watchpoint(stub->machine, point.address, point.size, watch_kind(point))
                  : halfstep_add_breakpoint(stub->machine, point.address)))
            return false;
        stub->points[stub->point_count++] = point;
    }
    return reply_with(stub, "OK");
}

bool handle_remove_point(GdbStub *stub, Fields *fields)
{
    Point point;
    if (!take_point(fields, &point))
        return false;
    Point *found = find_point(stub, point);
    if (found)
        remove_point(stub, found);
    return reply_with(stub, "OK");
}

static bool is_at_breakpoint(GdbStub *stub)
{
    uint64_t pc = halfstep_get(stub->machine, HALFSTEP_PC);
    return find_point(stub, (Point){POINT_SOFTWARE, pc, 0}) ||
           find_point(stub, (Point){POINT_HARDWARE, pc, 0});
}

static bool has_watchpoints(const GdbStub *stub)
{
    for (unsigned i = 0; i < stub->point_count; i++)
        if (is_watchpoint(stub->points[i]))
            return true;
    return false;
}

/* ---- Stopping */

static void send_stop_reply(GdbStub *stub, Signal signal, const char *reason)
{
    stub->phase = GDB_STOPPED;
    snprintf(stub->last_stop, sizeof stub->last_stop, "T%02x%sthread:1;", signal, reason);
    reply_with(stub, stub->last_stop);
}

void stop_at_request(GdbStub *stub)
{
    if (stub->phase == GDB_RUNNING)
        send_stop_reply(stub, SIGNAL_INT, "");
}

static void report_watchpoint(GdbStub *stub)
{
    static const char *const names[] = {[HALFSTEP_WATCH_WRITE] = "watch",
                                        [HALFSTEP_WATCH_READ] = "rwatch",
                                        [HALFSTEP_WATCH_ACCESS] = "awatch"};
    HalfstepWatch kind;
    uint64_t address = halfstep_watchpoint_hit(stub->machine, &kind);
    char reason[32];
    snprintf(reason, sizeof reason, "%s:%" PRIx64 ";", names[kind], address);
    send_stop_reply(stub, SIGNAL_TRAP, reason);
}

static void report_obstacle(GdbStub *stub, HalfstepStop stop, Signal signal, const char *what,
                            const char *why)
{
    char line[sizeof stub->obstacle + 16];
    stub->obstacle_stop = stop;
    snprintf(stub->obstacle, sizeof stub->obstacle, "%s%s", what, why);
    snprintf(line, sizeof line, "halfstep: %s\n", stub->obstacle);
    show_in_gdb(stub, line);
    send_stop_reply(stub, signal, "");
}

/* What an operating system would send a process for the exception that the guest has no handler for. */
static Signal signal_for(const char *exception)
{
    static const struct {
        const char *exception;
        Signal signal;
    } signals[] = {
        {"Undefined", SIGNAL_ILL},    {"Trap", SIGNAL_ILL},
        {"DataAbort", SIGNAL_SEGV},   {"PrefetchAbort", SIGNAL_SEGV},
        {"SPAlignment", SIGNAL_BUS},  {"PCAlignment", SIGNAL_BUS},
        {"Breakpoint", SIGNAL_TRAP},  {"SVC", SIGNAL_SYS},
        {"HVC", SIGNAL_SYS},          {"SMC", SIGNAL_SYS},
        {"IllegalState", SIGNAL_ILL},
    };
    for (size_t i = 0; exception && i < sizeof signals / sizeof *signals; i++)
        if (strcmp(exception, signals[i].exception) == 0)
            return signals[i].signal;
    return SIGNAL_ABRT;
}

static void report_exit(GdbStub *stub)
{
    char text[16];
    snprintf(text, sizeof text, "W%02x", halfstep_exit_status(stub->machine) & 0xff);
    reply_with(stub, text);
    stub->phase = GDB_GUEST_EXITED;
}

static void report(GdbStub *stub, HalfstepStop stop)
{
    switch (stop) {
    case HALFSTEP_INTERRUPTED: break;
    case HALFSTEP_LIMIT:
    case HALFSTEP_BREAKPOINT: send_stop_reply(stub, SIGNAL_TRAP, ""); break;
    case HALFSTEP_WATCHPOINT: report_watchpoint(stub); break;
    case HALFSTEP_HISTORY_START: send_stop_reply(stub, SIGNAL_TRAP, "replaylog:begin;"); break;
    case HALFSTEP_EXITED: report_exit(stub); break;
    case HALFSTEP_HOST_ERROR:
        report_obstacle(stub, stop, SIGNAL_ABRT, "", halfstep_error(stub->machine));
        break;
    case HALFSTEP_STUCK:
        report_obstacle(stub, stop, signal_for(halfstep_last_step(stub->machine)->exception),
                        "the guest cannot go on: ", halfstep_error(stub->machine));
        break;
    }
}

/* ---- Moving. Arm hardware reports a watchpoint before the access, so GDB steps over the instruction by
 * itself, in whichever direction it is going. Each hit is therefore reported from the near side. */

static void move_forward(GdbStub *stub)
{
    HalfstepMachine *machine = stub->machine;
    uint64_t steps = halfstep_step_count(machine);
    if (steps >= stub->host.max_steps) {
        report_obstacle(stub, HALFSTEP_LIMIT, SIGNAL_XCPU, "the instruction limit was reached", "");
        return;
    }
    bool is_step = stub->motion == MOTION_STEP;
    uint64_t left = stub->host.max_steps - steps, slice = is_step              ? 1
                                                          : left < SLICE_STEPS ? left
                                                                               : SLICE_STEPS;
    HalfstepStop stop =
        !is_step && is_at_breakpoint(stub) ? HALFSTEP_BREAKPOINT : stub->host.run(stub->host.context, slice);
    if (stop == HALFSTEP_WATCHPOINT)
        halfstep_seek(machine, halfstep_step_count(machine) - 1);
    if (stop != HALFSTEP_LIMIT || is_step)
        report(stub, stop);
}

static HalfstepStop step_back(GdbStub *stub)
{
    HalfstepMachine *machine = stub->machine;
    uint64_t steps = halfstep_step_count(machine);
    if (steps == halfstep_history_start(machine))
        return HALFSTEP_HISTORY_START;
    if (has_watchpoints(stub) && halfstep_seek(machine, steps - 1) &&
        halfstep_step(machine) == HALFSTEP_WATCHPOINT)
        return HALFSTEP_WATCHPOINT;
    return halfstep_seek(machine, steps - 1) ? HALFSTEP_LIMIT : HALFSTEP_HOST_ERROR;
}

static HalfstepStop continue_back(GdbStub *stub)
{
    HalfstepStop stop = halfstep_run_backward(stub->machine, NULL, NULL);
    if (stop == HALFSTEP_WATCHPOINT)
        halfstep_step(stub->machine);
    return stop;
}

void gdb_advance(GdbStub *stub)
{
    if (stub->phase != GDB_RUNNING)
        return;
    if (stub->motion == MOTION_STEP_BACK)
        report(stub, step_back(stub));
    else if (stub->motion == MOTION_CONTINUE_BACK)
        report(stub, continue_back(stub));
    else
        move_forward(stub);
}

static bool start(GdbStub *stub, Motion motion)
{
    stub->phase = GDB_RUNNING;
    stub->motion = motion;
    stub->obstacle[0] = '\0';
    return true;
}

/* An address to go on from may follow. */
static bool resume(GdbStub *stub, Fields *fields, Motion motion)
{
    uint64_t address;
    if (at_end(fields))
        return start(stub, motion);
    return take_number(fields, &address) && at_end(fields) &&
           halfstep_set(stub->machine, HALFSTEP_PC, address) && start(stub, motion);
}

/* A bare-metal guest has no way to take a signal. */
static bool skip_signal(Fields *fields)
{
    uint8_t signal;
    return take_hex(fields, &signal, 1);
}

bool handle_step(GdbStub *stub, Fields *fields)
{
    return resume(stub, fields, MOTION_STEP);
}

bool handle_continue(GdbStub *stub, Fields *fields)
{
    return resume(stub, fields, MOTION_CONTINUE);
}

bool handle_step_with_signal(GdbStub *stub, Fields *fields)
{
    return skip_signal(fields) && (at_end(fields) || take_text(fields, ";")) && handle_step(stub, fields);
}

bool handle_continue_with_signal(GdbStub *stub, Fields *fields)
{
    return skip_signal(fields) && (at_end(fields) || take_text(fields, ";")) && handle_continue(stub, fields);
}

/* With one thread, the first action of the list is the one that applies. */
bool handle_actions(GdbStub *stub, Fields *fields)
{
    Motion motion;
    if (take_text(fields, "s") || (take_text(fields, "S") && skip_signal(fields)))
        motion = MOTION_STEP;
    else if (take_text(fields, "c") || (take_text(fields, "C") && skip_signal(fields)))
        motion = MOTION_CONTINUE;
    else
        return false;
    return (at_end(fields) || take_text(fields, ":") || take_text(fields, ";")) && start(stub, motion);
}

bool handle_step_back(GdbStub *stub, Fields *fields)
{
    return at_end(fields) && start(stub, MOTION_STEP_BACK);
}

bool handle_continue_back(GdbStub *stub, Fields *fields)
{
    return at_end(fields) && start(stub, MOTION_CONTINUE_BACK);
}
