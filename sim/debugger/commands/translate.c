/* The translate command. */
#include <stdio.h>

#include "halfstep/system.h"
#include "sim/debugger/commands/groups.h"
#include "sim/debugger/expr/expression.h"
#include "sim/debugger/session/evaluate.h"

static bool command_translate(Debugger *debugger, const char *text)
{
    char walk[HALFSTEP_TEXT_SIZE];
    uint64_t address;
    if (!debugger_check(debugger, expression_evaluate_address(&debugger->inferior->scope, text, &address)))
        return false;
    halfstep_describe_translation(debugger->inferior->machine, address, walk, sizeof walk);
    fputs(walk, stdout);
    return true;
}

const Command translate_commands[] = {
    {"translate", "", "ADDR", "show the page-table walk for a virtual address", .run = command_translate,
     .completion = COMPLETE_EXPRESSION, .examples = "translate $sp"},
    {0},
};
