/* The quit command. */
#include "sim/debugger/commands/groups.h"
#include "sim/debugger/session/evaluate.h"

static bool command_quit(Debugger *debugger, const char *arguments)
{
    uint64_t status;
    if (!parse_count(debugger, arguments, 0, &status))
        return false;
    debugger->interpreter->exit_status = status & 0xff;
    debugger->interpreter->is_over = true;
    return true;
}

const Command quit_commands[] = {
    {"quit", "q exit", "[STATUS]", "leave", .run = command_quit},
    {0},
};
