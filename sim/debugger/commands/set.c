/* The set command. */
#include <string.h>

#include "sim/debugger/commands/groups.h"
#include "sim/debugger/session/evaluate.h"
#include "sim/frontend/text.h"

static bool command_set(Debugger *debugger, const char *text)
{
    /* GDB scripts start with settings that have no meaning here. */
    static const char *const settings[] = {"pagination ", "confirm ", "height ", "width ",
                                           "print ",      "verbose ", NULL};
    Value target;
    for (const char *const *setting = settings; *setting; setting++)
        if (starts_with(text, *setting) && !strchr(text, '='))
            return true;
    if ((starts_with(text, "var ") || starts_with(text, "variable ")) &&
        *after_blanks(after_word(text)) != '=')
        text = after_word(text);
    return debugger_assign(debugger, text, &target);
}

const Command set_commands[] = {
    {"set", "", "TARGET = VALUE", "change a register, lanes, a variable or memory", .run = command_set,
     .completion = COMPLETE_EXPRESSION,
     .details =
         "A decimal is rounded once, to the target's format. To a floating-point target a 0x number is the "
         "bits.\n"
         "One value fills every lane. History that lies ahead is discarded.",
     .examples =
         "set r0 = 5\nset s1.f16 = 1.007\nset d2.f16 = {1, -inf, snan, 0x0001}\nset *(u8 *)$sp = 255\n"
         "set fpscr.ixc = 0\nset $mark = $steps"},
    {0},
};
