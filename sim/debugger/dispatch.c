/* Executing lines: typed ones, scripts, and the commands of breakpoints. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/names.h"

static bool execute_command(Session *session, const char *line)
{
    char family[MAX_COMMAND_NAME];
    const char *arguments = line;
    const Command *command = find_console_command(&arguments, family);
    if (!command)
        return reject_console_command(session, family, arguments);
    if (*arguments && !*command->arguments)
        return session_fail(session, "%s takes no arguments", command->name);
    if (!*arguments && *command->arguments && *command->arguments != '[')
        return session_fail(session, "usage: %s %s", command->name, command->arguments);
    return command->run(session, arguments);
}

bool append_lines(Session *session, char **lines, const char *more, const char *ending)
{
    char *longer;
    if (*lines && strlen(*lines) >= MAX_COMMAND_LENGTH)
        return session_fail(session, "the commands of a stop can have at most %d characters",
                            MAX_COMMAND_LENGTH);
    if (asprintf(&longer, "%s%s%s", *lines ? *lines : "", more, ending) < 0)
        return session_fail(session, "out of memory");
    free(*lines);
    *lines = longer;
    return true;
}

static bool record_command(Session *session, const char *line)
{
    if (strcasecmp(line, "end") == 0) {
        session->recording = NULL;
        return true;
    }
    return append_lines(session, &session->recording->commands, line, "\n");
}

/* As in GDB, a command that moves the program is the last of its list, and the next stop may bring another.
 */
static bool execute_due_commands(Session *session)
{
    bool succeeded = true;
    while (session->due_commands) {
        char *lines = session->due_commands, *rest = lines;
        uint64_t stop = session->stop_count;
        session->due_commands = NULL;
        while (succeeded && rest && *rest && stop == session->stop_count && !session->is_over &&
               !session->recording) {
            const char *line = strsep(&rest, "\n");
            succeeded = !strcmp(line, "silent") || execute_command(session, line);
        }
        free(lines);
    }
    return succeeded;
}

/* What Enter does after a line that has succeeded, or null. */
static char *repetition_of(const char *line)
{
    char family[MAX_COMMAND_NAME];
    const char *arguments = line;
    const Command *command = find_console_command(&arguments, family);
    return command->repetition == REPEAT_NEVER
               ? NULL
               : strdup(command->repetition == REPEAT_SAME ? line : command->name);
}

static bool execute_or_record(Session *session, const char *line)
{
    if (session->recording)
        return record_command(session, line);
    bool succeeded = execute_command(session, line);
    if (succeeded && !session->script) {
        free(session->repeat);
        session->repeat = repetition_of(line);
    }
    return execute_due_commands(session) && succeeded;
}

bool execute_line(Session *session, const char *line)
{
    line = after_blanks(line);
    size_t length = strlen(line);
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    if (length == 0 || *line == '#')
        return true;
    char *copy = strndup(line, length);
    free(session->repeat);
    session->repeat = NULL;
    if (!session->script)
        caught_signal = 0;
    bool succeeded = copy ? execute_or_record(session, copy) : session_fail(session, "out of memory");
    free(copy);
    if (session->is_interactive && !session->script)
        session_start_line(session);
    if (!flush_output())
        session->is_over = true;
    return succeeded;
}

typedef enum LineStatus { LINE_READ, LINE_BAD, LINE_NONE } LineStatus;

/* A line ends in LF, CR LF or CR. */
static LineStatus read_line(Session *session, FILE *file, char line[MAX_COMMAND_LENGTH], int *last)
{
    size_t length = 0;
    int c = getc(file);
    if (c == '\n' && *last == '\r')
        c = getc(file);
    for (; c > 0 && c != '\n' && c != '\r' && length < MAX_COMMAND_LENGTH - 1; c = getc(file))
        line[length++] = (char)c;
    line[length] = '\0';
    *last = c;
    if (ferror(file))
        session_fail(session, "%s", strerror(errno));
    else if (c == '\0')
        session_fail(session, "this is not UTF-8 text: it has a zero byte, as UTF-16 and binary files do");
    else if (c != EOF && c != '\n' && c != '\r')
        session_fail(session, "a line can have at most %d characters", MAX_COMMAND_LENGTH - 1);
    else
        return c == EOF && length == 0 ? LINE_NONE : LINE_READ;
    return LINE_BAD;
}

static bool execute_stream(Session *session, FILE *file)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char line[MAX_COMMAND_LENGTH];
    int last = 0;
    for (unsigned number = 1; !session->is_over; number++) {
        session->script_line = number;
        LineStatus status = read_line(session, file, line, &last);
        if (status != LINE_READ)
            return status == LINE_NONE;
        if (session->script && caught_signal)
            return session_fail(session, "interrupted");
        size_t skipped = starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        if (!execute_line(session, line + skipped) && session->script)
            return false;
    }
    return true;
}

void read_standard_input(Session *session)
{
    /* The guest reads from here too, so no more than a line may be taken at a time. */
    setvbuf(stdin, NULL, _IONBF, 0);
    if (!execute_stream(session, stdin))
        session->exit_status = EXIT_UNUSABLE;
}

bool execute_script(Session *session, const char *path)
{
    if (session->script_depth == MAX_SCRIPT_DEPTH)
        return session_fail(session, "scripts are nested more than %d deep", MAX_SCRIPT_DEPTH);
    FILE *file = fopen(path, "r");
    if (!file)
        return session_fail(session, "%s: %s", path, strerror(errno));
    const char *outer = session->script;
    unsigned outer_line = session->script_line;
    session->script = path;
    session->script_depth++;
    bool succeeded = execute_stream(session, file);
    session->script_depth--;
    session->script = outer;
    session->script_line = outer_line;
    fclose(file);
    return succeeded;
}

bool command_source(Session *session, const char *path)
{
    return execute_script(session, path);
}

bool command_echo(Session *session, const char *text)
{
    for (; *text; text++) {
        bool is_escaped = text[0] == '\\' && text[1];
        text += is_escaped;
        putchar(is_escaped && *text == 'n' ? '\n' : is_escaped && *text == 't' ? '\t' : *text);
        session->guest_is_mid_line = !is_escaped || *text != 'n';
    }
    session_start_line(session);
    return true;
}

bool command_quit(Session *session, const char *arguments)
{
    uint64_t status;
    if (!session_count(session, arguments, 0, &status))
        return false;
    session->exit_status = status & 0xff;
    session->is_over = true;
    return true;
}
