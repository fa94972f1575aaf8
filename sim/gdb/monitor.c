#include "sim/gdb/monitor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/debug.h"
#include "halfstep/explain.h"
#include "halfstep/system.h"

/* Each shows its answer, or else why there is none. */
typedef bool MonitorCommand(HalfstepMachine *machine, Replies *replies, const char *argument);

static void show_line(Replies *replies, const char *text)
{
    show_in_gdb(replies, text);
    show_in_gdb(replies, "\n");
}

static bool refuse(Replies *replies, const char *why)
{
    show_line(replies, why);
    return false;
}

static bool explain(HalfstepMachine *machine, Replies *replies, const char *argument)
{
    (void)argument;
    char *text = halfstep_explain(machine);
    if (!text)
        return refuse(replies, halfstep_error(machine));
    show_in_gdb(replies, text);
    free(text);
    return true;
}

static bool show_fields(HalfstepMachine *machine, Replies *replies, const char *argument)
{
    HalfstepRegister reg;
    char fields[HALFSTEP_TEXT_SIZE], text[HALFSTEP_TEXT_SIZE + 32];
    if (!halfstep_find_register(machine, argument + (*argument == '$'), &reg))
        return refuse(replies, halfstep_error(machine));
    uint64_t value = halfstep_get(machine, reg.id);
    bool has_fields = halfstep_describe_register(machine, reg.id, value, fields, sizeof fields);
    snprintf(text, sizeof text, "0x%" PRIx64 "%s%s", value, has_fields ? "  " : "", has_fields ? fields : "");
    show_line(replies, text);
    return true;
}

static bool translate(HalfstepMachine *machine, Replies *replies, const char *argument)
{
    char *end, text[HALFSTEP_TEXT_SIZE];
    errno = 0;
    uint64_t address = strtoull(argument, &end, 0);
    if (*end || errno)
        return refuse(replies, "the address must be a number, such as 0x40000000");
    halfstep_describe_translation(machine, address, text, sizeof text);
    show_in_gdb(replies, text);
    return true;
}

static bool show_steps(HalfstepMachine *machine, Replies *replies, const char *argument)
{
    (void)argument;
    char text[128];
    snprintf(text, sizeof text, "at step %" PRIu64 "; history goes back to step %" PRIu64,
             halfstep_step_count(machine), halfstep_history_start(machine));
    show_line(replies, text);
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

static void show_usage(Replies *replies, unsigned index)
{
    char text[128];
    snprintf(text, sizeof text, "monitor %-9s %-8s  %s", commands[index].name, commands[index].parameter,
             commands[index].summary);
    show_line(replies, text);
}

bool perform_monitor_command(HalfstepMachine *machine, Replies *replies, char *line)
{
    char *rest;
    const char *name = strtok_r(line, " \t", &rest);
    const char *argument = name ? strtok_r(NULL, " \t", &rest) : NULL;
    for (unsigned i = 0; name && i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        if (*commands[i].parameter ? argument && !strtok_r(NULL, " \t", &rest) : !argument)
            return commands[i].perform(machine, replies, argument);
        show_usage(replies, i);
        return false;
    }
    bool wants_help = !name || strcmp(name, "help") == 0;
    if (!wants_help)
        show_line(replies, "There is no such monitor command. There are these:");
    for (unsigned i = 0; i < COMMAND_COUNT; i++)
        show_usage(replies, i);
    return wants_help;
}
