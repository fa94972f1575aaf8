/* From a line of text to a command: look-up, scripts and help. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/names.h"

/* ---- Look-up */

const char *command_word(const Command *command, const char *family, char word[MAX_COMMAND_NAME])
{
    if (strncmp(command->name, family, strlen(family)) != 0)
        return NULL;
    const char *rest = command->name + strlen(family);
    snprintf(word, MAX_COMMAND_NAME, "%.*s", (int)strcspn(rest, " "), rest);
    return word;
}

static size_t word_length(const char *text)
{
    size_t length = *text == '?';
    while (isalnum((unsigned char)text[length]) ||
           (length && text[length] == '-' && isalpha((unsigned char)text[length + 1])))
        length++;
    return length;
}

static bool is_listed(const char *list, const char *text, size_t length)
{
    for (; *list; list = after_blanks(after_word(list)))
        if (after_word(list) == list + length && strncasecmp(list, text, length) == 0)
            return true;
    return false;
}

/* The command with that word or alias, or else the first of those whose word starts so, if all agree. */
static const Command *find_word(const char *family, const char *text, size_t length)
{
    char word[MAX_COMMAND_NAME], first[MAX_COMMAND_NAME];
    const Command *found = NULL;
    bool is_ambiguous = false;
    for (const Command *command = console_commands; command->name && length; command++) {
        if (!command_word(command, family, word))
            continue;
        bool is_last_word = strlen(family) + strlen(word) == strlen(command->name);
        if (is_listed(word, text, length) || (is_last_word && is_listed(command->aliases, text, length)))
            return command;
        if (strncasecmp(word, text, length) != 0)
            continue;
        if (!found)
            command_word(found = command, family, first);
        is_ambiguous |= strcmp(word, first) != 0;
    }
    return is_ambiguous ? NULL : found;
}

const Command *find_console_command(const char **line, char family[MAX_COMMAND_NAME])
{
    *family = '\0';
    *line = after_blanks(*line);
    size_t length = word_length(*line);
    const Command *command =
        is_listed("i", *line, length) ? find_word("", "info", 4) : find_word("", *line, length);
    const char *blank = command ? strchr(command->name, ' ') : NULL;
    if (blank) {
        snprintf(family, MAX_COMMAND_NAME, "%.*s", (int)(blank + 1 - command->name), command->name);
        *line = after_blanks(*line + length);
        length = word_length(*line);
        command = find_word(family, *line, length);
    }
    if (command)
        *line = after_blanks(*line + length);
    return command;
}

typedef enum Likeness { STARTS_ALIKE, RESEMBLES, ANY_WORD } Likeness;

/* Command names are few, so a likeness can be looser than for options: "brake", "regs". */
static bool resembles(const char *typed, const char *word)
{
    size_t length = strlen(typed);
    bool is_shuffled = length == strlen(word) && strspn(typed, word) == length && *typed == *word;
    return length > 2 && strlen(word) > 2 &&
           (cli_resembles(typed, word) || is_shuffled || strncasecmp(typed, word, length > 5 ? 5 : 3) == 0);
}

/* Lists the words of a family that are like `typed`, and returns their count. */
static unsigned list_words(const char *family, const char *typed, Likeness likeness, char *list, size_t size)
{
    char word[MAX_COMMAND_NAME], earlier[MAX_COMMAND_NAME];
    unsigned count = 0;
    size_t length = 0;
    for (const Command *command = console_commands; command->name && length < size; command++) {
        if (!command_word(command, family, word) ||
            (likeness == STARTS_ALIKE && (!*typed || strncasecmp(word, typed, strlen(typed)) != 0)) ||
            (likeness == RESEMBLES && !resembles(typed, word)))
            continue;
        const Command *first = console_commands;
        while (!command_word(first, family, earlier) || strcmp(earlier, word) != 0)
            first++;
        if (first == command)
            length += snprintf(list + length, size - length, "%s%s", count++ ? ", " : "", word);
    }
    return count;
}

bool reject_console_command(Session *session, const char *family, const char *text)
{
    char typed[MAX_COMMAND_NAME], list[512];
    size_t length = word_length(text) ? word_length(text) : strcspn(text, " \t");
    snprintf(typed, sizeof typed, "%.*s", (int)length, text);
    if (list_words(family, typed, STARTS_ALIKE, list, sizeof list))
        return session_fail(session, "'%s%s' could be any of: %s", family, typed, list);
    unsigned count = list_words(family, typed, RESEMBLES, list, sizeof list);
    if (count)
        return session_fail(session, "'%s%s' is not a command; did you mean %s%s%s?", family, typed,
                            count > 1 ? "one of " : "'", list, count > 1 ? "" : "'");
    if (!*family)
        return session_fail(session, "'%s' is not a command; `help` lists them", typed);
    list_words(family, typed, ANY_WORD, list, sizeof list);
    return session_fail(session, "%smust be followed by one of: %s", family, list);
}

/* ---- Execution */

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
        cli_caught_signal = 0;
    bool succeeded = copy ? execute_or_record(session, copy) : session_fail(session, "out of memory");
    free(copy);
    if (session->is_interactive && !session->script)
        session_start_line(session);
    if (!cli_flush_output())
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
        if (session->script && cli_caught_signal)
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

/* ---- Help */

enum { USAGE_COLUMN = 32 };

static void show_summary(const Session *session, const Command *command)
{
    int width = (int)(strlen(command->name) + 1 + strlen(command->arguments));
    print_styled(session, STYLE_NAME, "  %s", command->name);
    printf(" %s", command->arguments);
    if (width < USAGE_COLUMN - 1)
        printf("%*s%s\n", USAGE_COLUMN - width, "", command->summary);
    else
        printf("\n  %*s%s\n", USAGE_COLUMN, "", command->summary);
}

static void show_family(const Session *session, const char *family)
{
    char word[MAX_COMMAND_NAME];
    for (const Command *command = console_commands; command->name; command++) {
        if (command->heading && !*family) {
            print_styled(session, STYLE_STRONG, "%s", command->heading);
            putchar('\n');
        }
        if (command_word(command, family, word))
            show_summary(session, command);
    }
    if (!*family)
        puts("\nAny unique start of a name will do. Tab completes, and Enter repeats a step.\n"
             "`help COMMAND` gives details and examples; see also `help expressions` and `help locations`.");
}

static void show_command(const Session *session, const Command *command)
{
    print_styled(session, STYLE_STRONG, "%s%s%s", command->name, *command->arguments ? " " : "",
                 command->arguments);
    printf("\n%c%s.\n", toupper((unsigned char)*command->summary), command->summary + 1);
    if (command->details)
        puts(command->details);
    if (*command->aliases)
        printf("Also written: %s\n", command->aliases);
    if (command->examples)
        puts("Examples:");
    for (const char *line = command->examples; line && *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}

bool command_help(Session *session, const char *topic)
{
    char family[MAX_COMMAND_NAME];
    const char *rest = topic;
    const Command *command = find_console_command(&rest, family);
    if (command)
        show_command(session, command);
    else if (!*rest)
        show_family(session, family);
    else if (starts_with("expressions", topic))
        fputs(expression_help, stdout);
    else if (starts_with("locations", topic))
        fputs(location_help, stdout);
    else
        return reject_console_command(session, family, rest);
    return true;
}
