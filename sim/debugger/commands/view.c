/* The view command. */
#include <stdio.h>
#include <string.h>

#include "sim/debugger/commands/groups.h"
#include "sim/debugger/session/state.h"
#include "sim/frontend/text.h"

static bool command_view(Debugger *debugger, const char *arguments)
{
    const char *path = after_blanks(after_word(arguments));
    if (*arguments && (name_length(arguments) != strlen("save") || !starts_with(arguments, "save") || !*path))
        return show_error(debugger->output, "usage: view [save FILE.png]");
    if (!(*path ? viewer_save(debugger->viewer, path) : viewer_open(debugger->viewer)))
        return show_error(debugger->output, "%s", viewer_error(debugger->viewer));
    if (*path)
        printf("Saved %s.\n", path);
    return true;
}

const Command view_commands[] = {
    {"view", "", "[save FILE.png]", "open the window, or save a picture of it", .run = command_view,
     .completion = COMPLETE_FILE, .details = "The window follows the console. Saving needs no display."},
    {0},
};
