/* GDB's `monitor` command: what halfstep can tell and GDB has no words for. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/explain.h"
#include "halfstep/system.h"
#include "sim/gdb/session.h"

enum { MAX_COMMAND = 256 };

/* Each shows its answer, or else why there is none. */
typedef bool MonitorCommand(GdbStub *stub, const char *argument);

static void show_line(GdbStub *stub, const char *text)
{
    show_in_gdb(stub, text);
    show_in_gdb(stub, "\n");
}

static bool refuse(GdbStub *stub, const char *why)
{
    show_line(stub, why);
    return false;
}

static bool explain(GdbStub *stub, const char *argument)
{
    (void)argument;
    char *text = halfstep_explain(stub->machine);
    if (!text)
        return refuse(stub, halfstep_error(stub->machine));
    show_in_gdb(stub, text);
    free(text);
    return true;
}

static bool show_fields(GdbStub *stub, const char *argument)
{
    HalfstepRegister reg;
    char fields[HALFSTEP_TEXT_SIZE], text[HALFSTEP_TEXT_SIZE + 32];
    if (!halfstep_find_register(stub->machine, argument + (*argument == '$'), &reg))
        return refuse(stub, halfstep_error(stub->machine));
    uint64_t value = halfstep_get(stub->machine, reg.id);
    bool has_fields = halfstep_describe_register(stub->machine, reg.id, value, fields, sizeof fields);
    snprintf(text, sizeof text, "0x%" PRIx64 "%s%s", value, has_fields ? "  " : "", has_fields ? fields : "");
    show_line(stub, text);
    return true;
}

static bool translate(GdbStub *stub, const char *argument)
{
    char *end, text[HALFSTEP_TEXT_SIZE];
    errno = 0;
    uint64_t address = strtoull(argument, &end, 0);
    if (*end || errno)
        return refuse(stub, "the address must be a number, such as 0x40000000");
    halfstep_describe_translation(stub->machine, address, text, sizeof text);
    show_in_gdb(stub, text);
    return true;
}

static bool show_steps(GdbStub *stub, const char *argument)
{
    (void)argument;
    char text[128];
    snprintf(text, sizeof text, "at step %" PRIu64 "; history goes back to step %" PRIu64,
             halfstep_step_count(stub->machine), halfstep_history_start(stub->machine));
    show_line(stub, text);
    return true;
}

static const struct {
    const char *name, *parameter, *summary;
    MonitorCommand *perform;
} commands[] = {
    {"explain", "", "what the instruction at the PC will do, lane by lane", explain},
    {"fields", "REGISTER", "any system register, such as esr_el1, with its fields", show_fields},
    {"translate", "ADDRESS", "the walk of the translation tables for a virtual address", translate},
    {"steps", "", "the step count, and how far back history reaches", show_steps},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void show_usage(GdbStub *stub, unsigned index)
{
    char text[128];
    snprintf(text, sizeof text, "monitor %-9s %-8s  %s", commands[index].name, commands[index].parameter,
             commands[index].summary);
    show_line(stub, text);
}

static bool perform(GdbStub *stub, char *line)
{
    char *rest;
    const char *name = strtok_r(line, " \t", &rest);
    const char *argument = name ? strtok_r(NULL, " \t", &rest) : NULL;
    for (unsigned i = 0; name && i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        if (*commands[i].parameter ? argument && !strtok_r(NULL, " \t", &rest) : !argument)
            return commands[i].perform(stub, argument);
        show_usage(stub, i);
        return false;
    }
    bool wants_help = !name || strcmp(name, "help") == 0;
    if (!wants_help)
        show_line(stub, "There is no such monitor command. There are these:");
    for (unsigned i = 0; i < COMMAND_COUNT; i++)
        show_usage(stub, i);
    return wants_help;
}

bool handle_monitor(GdbStub *stub, Fields *fields)
{
    char line[MAX_COMMAND + 1] = {0};
    size_t length = (fields->end - fields->next) / 2;
    return length <= MAX_COMMAND && take_hex(fields, line, length) && at_end(fields) && perform(stub, line) &&
           reply_with(stub, "OK");
}
