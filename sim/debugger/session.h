/* What the console's commands share. */
#pragma once

#include "sim/debugger/debugger.h"
#include "sim/debugger/stop_points.h"
#include "sim/frontend/streams.h"
#include "sim/viewer/viewer.h"

enum { MAX_DISPLAYS = 64, MAX_USER_VARIABLES = 256, MAX_COMMAND_LENGTH = 1 << 14, MAX_SCRIPT_DEPTH = 16 };

/* What follows the slash in "x/4xw". Each part is 0 if it was left out. */
typedef struct Format {
    uint64_t count;
    char letter;
    unsigned unit;
} Format;

typedef struct Display {
    int number;
    Format format;
    char *expression;
} Display;

typedef struct Session {
    HalfstepMachine *machine;
    HalfstepSymbols *symbols;
    Scope scope; /* of the same two */
    const MachineOptions *options;
    Viewer *viewer;
    bool owns_machine;
    bool has_moved; /* since the program was loaded */
    bool is_interactive, has_colour;
    bool guest_is_mid_line;
    bool has_failed, is_over;
    int exit_status;

    const char *script; /* that is being read, or null */
    unsigned script_line, script_depth;
    char *repeat; /* what an empty line does, or null */

    StopPoint points[MAX_STOP_POINTS];
    unsigned point_count;
    int last_point_number;
    StopPoint *recording; /* between `commands` and `end`, whose they are; otherwise null */
    char *due_commands;   /* of the latest stop, until they are executed; or null */
    uint64_t stop_count;
    uint64_t passed_step; /* `catch fp` lets this step go by, because the user is already looking at it */

    Display displays[MAX_DISPLAYS];
    unsigned display_count;
    int last_display_number;
    Operand *history;
    size_t history_capacity;

    UserVariable user_variables[MAX_USER_VARIABLES];

    HalfstepFrame frame; /* the caller that is selected, if scope.frame points here */
    size_t frame_level;
    Format examine_format;
    uint64_t examine_next;
    HalfstepLine listed; /* the next line to list; no file if that is around the PC */
    int first_listed;
    uint64_t shown_function; /* where the last stop was */
} Session;

/* Reports why a command failed, and returns false. */
bool session_fail(Session *session, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Returns `succeeded`, having reported the scope's error if it is false. */
bool session_check(Session *session, bool succeeded);
bool session_evaluate(Session *session, const char *text, Operand *result);
/* A whole number that is not negative, or `otherwise` if there is no text. */
bool session_count(Session *session, const char *text, uint64_t otherwise, uint64_t *count);
/* Back to the first instruction, with the program loaded afresh. */
bool session_restart(Session *session);
/* Ends a line that the guest has left open. */
void session_start_line(Session *session);
/* While this is set, Ctrl-C interrupts the machine as well as setting caught_signal. */
void session_set_running(HalfstepMachine *machine);

static inline uint64_t session_pc(const Session *session)
{
    return halfstep_get(session->machine, HALFSTEP_PC);
}

/* The PC, or in a selected caller an address within its call. */
static inline uint64_t session_place(const Session *session)
{
    return session->scope.frame ? session->frame.pc - 1 : session_pc(session);
}

static inline void session_select_innermost(Session *session)
{
    session->scope.frame = NULL;
    session->frame_level = 0;
}

typedef enum Style {
    STYLE_PLAIN,
    STYLE_ADDRESS,
    STYLE_FUNCTION,
    STYLE_FILE,
    STYLE_NAME,
    STYLE_CHANGED,
    STYLE_STRONG,
    STYLE_FAINT,
} Style;

/* The escape sequence that starts a style; empty unless colour is in use. */
const char *session_style(const Session *session, Style style);
void print_styled(const Session *session, Style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
