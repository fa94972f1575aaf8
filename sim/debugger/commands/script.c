/* The commands that scripts are made with. */
#include <stdio.h>

#include "sim/debugger/commands/groups.h"
#include "sim/debugger/session/state.h"

static bool command_source(Debugger *debugger, const char *path)
{
    return execute_script(debugger->interpreter, path);
}

static bool command_echo(Debugger *debugger, const char *text)
{
    for (; *text; text++) {
        bool is_escaped = text[0] == '\\' && text[1];
        text += is_escaped;
        putchar(is_escaped && *text == 'n' ? '\n' : is_escaped && *text == 't' ? '\t' : *text);
        debugger->output->is_mid_line = !is_escaped || *text != 'n';
    }
    start_fresh_line(debugger->output);
    return true;
}

const Command script_commands[] = {
    {"source", "so", "FILE", "execute the commands in a file", .run = command_source,
     .completion = COMPLETE_FILE,
     .details = "Lines that start with # are comments. The first command that fails ends the file."},
    {"echo", "", "[TEXT]", "print text, in which \\n is a new line", .run = command_echo,
     .examples = "echo done\\n"},
    {0},
};
