/* The help command. */
#include <ctype.h>
#include <string.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/names.h"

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
