/* A session from start to end. */
#include "sim/debugger/session.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/location.h"

enum { HISTORY_BYTES = 256 << 20 };

static HalfstepMachine *volatile running_machine;

static void interrupt_command(int number)
{
    caught_signal = number;
    if (running_machine)
        halfstep_interrupt(running_machine);
}

void session_set_running(HalfstepMachine *machine)
{
    running_machine = machine;
}

const char *session_style(const Session *session, Style style)
{
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "\033[m",   [STYLE_ADDRESS] = "\033[34m", [STYLE_FUNCTION] = "\033[33m",
        [STYLE_FILE] = "\033[32m",  [STYLE_NAME] = "\033[36m",    [STYLE_CHANGED] = "\033[1;31m",
        [STYLE_STRONG] = "\033[1m", [STYLE_FAINT] = "\033[2m",
    };
    return session->has_colour ? sequences[style] : "";
}

void print_styled(const Session *session, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(session_style(session, style), stdout);
    vprintf(format, arguments);
    fputs(session_style(session, STYLE_PLAIN), stdout);
    va_end(arguments);
}

void session_start_line(Session *session)
{
    if (session->guest_is_mid_line)
        putchar('\n');
    session->guest_is_mid_line = false;
}

bool session_fail(Session *session, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    session_start_line(session);
    session->has_failed = true;
    if (session->script)
        report_error("%s:%u: %s", session->script, session->script_line, message);
    else if (!session->is_interactive)
        report_error("%s", message);
    else if (flush_output())
        fprintf(stderr, "%serror:%s %s\n", session_style(session, STYLE_CHANGED),
                session_style(session, STYLE_PLAIN), message);
    return false;
}

bool session_check(Session *session, bool succeeded)
{
    return succeeded || session_fail(session, "%s", session->scope.error);
}

bool session_evaluate(Session *session, const char *text, Operand *result)
{
    return session_check(session, expression_evaluate(&session->scope, text, result));
}

bool session_count(Session *session, const char *text, uint64_t otherwise, uint64_t *count)
{
    Operand operand;
    *count = otherwise;
    if (!*text)
        return true;
    return session_evaluate(session, text, &operand) &&
           session_check(session, operand_integer(&session->scope, &operand, count)) &&
           (*count <= INT64_MAX || session_fail(session, "'%s' is negative", text));
}

static bool write_console(void *context, const void *bytes, size_t size)
{
    Session *session = context;
    if (size)
        session->guest_is_mid_line = ((const char *)bytes)[size - 1] != '\n';
    return standard_console.write(standard_console.context, bytes, size);
}

static bool adopt(Session *session, HalfstepMachine *machine)
{
    halfstep_symbols_close(session->symbols);
    session->scope.machine = session->machine = machine;
    session->scope.symbols = session->symbols = halfstep_symbols_open(session->options->program);
    session_select_innermost(session);
    session->listed.file = NULL;
    session->has_moved = false;
    halfstep_set_console(machine, &(HalfstepConsole){session, write_console, standard_console.read});
    viewer_follow(session->viewer, machine, session->symbols);
    return halfstep_record_history(machine, HISTORY_BYTES) ||
           session_fail(session, "%s", halfstep_error(machine));
}

bool session_restart(Session *session)
{
    const MachineOptions *options = session->options;
    HalfstepMachine *old = session->machine;
    session->passed_step = HALFSTEP_FOREVER;
    if (!session->has_moved && halfstep_step_count(old) == 0)
        return true;
    if (!options->program && !options->image_count)
        return halfstep_seek(old, halfstep_history_start(old)) ||
               session_fail(session, "%s", halfstep_error(old));
    HalfstepMachine *machine = create_machine(options);
    if (!machine)
        return session_fail(session, "the program was not restarted");
    bool adopted = adopt(session, machine);
    if (session->owns_machine)
        halfstep_destroy(old);
    session->owns_machine = true;
    relocate_breakpoints(session);
    return adopted;
}

static void start_up(Session *session, const DebuggerStartup *startup)
{
    if (session->is_interactive)
        printf("halfstep " HALFSTEP_VERSION ". Type `help` for the commands. Every step can be undone.\n");
    if (!startup->is_batch)
        show_position(session, true);
    if (startup->opens_viewer)
        command_view(session, "");
    for (size_t i = 0; i < startup->item_count && !session->is_over; i++) {
        const StartupItem *item = &startup->items[i];
        if (item->is_script)
            execute_script(session, item->text);
        else
            execute_line(session, item->text);
    }
}

static void end_session(Session *session, HalfstepMachine *given)
{
    for (unsigned i = 0; i < session->point_count; i++)
        stop_point_free(&session->points[i]);
    for (unsigned i = 0; i < session->display_count; i++)
        free(session->displays[i].expression);
    viewer_destroy(session->viewer);
    halfstep_set_console(given, &standard_console);
    if (session->owns_machine)
        halfstep_destroy(session->machine);
    halfstep_symbols_close(session->symbols);
    free(session->history);
    free(session->repeat);
    free(session->due_commands);
    free(session);
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

int debugger_start(HalfstepMachine *machine, const MachineOptions *options, const DebuggerStartup *startup)
{
    Session *session = calloc(1, sizeof *session);
    if (!session || !(session->viewer = viewer_create())) {
        free(session);
        return report_error("out of memory");
    }
    session->options = options;
    session->scope.user_variables = session->user_variables;
    session->is_interactive = !startup->is_batch && isatty(STDIN_FILENO);
    session->has_colour = wants_colour();
    session->passed_step = HALFSTEP_FOREVER;

    /* In a batch there is no prompt to return to, so Ctrl-C ends the program as usual. */
    struct sigaction before, action = {.sa_handler = interrupt_command, .sa_flags = SA_RESTART};
    sigaction(SIGINT, session->is_interactive ? &action : NULL, &before);
    bool is_ready = adopt(session, machine);
    if (is_ready)
        start_up(session, startup);
    if (is_ready && !startup->is_batch)
        (session->is_interactive ? read_terminal : read_standard_input)(session);
    sigaction(SIGINT, &before, NULL);

    if (session->recording)
        session_fail(session, "`commands` has no `end`");
    bool has_failed = !is_ready || (startup->is_batch && session->has_failed);
    int status = has_failed ? EXIT_UNUSABLE : session->exit_status;
    end_session(session, machine);
    return status;
}

int debugger_attach(HalfstepMachine *machine, const MachineOptions *options)
{
    return debugger_start(machine, options, &(DebuggerStartup){0});
}
