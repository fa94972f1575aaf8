/* The commands that show registers. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "halfstep/system.h"
#include "sim/debugger/commands/groups.h"
#include "sim/debugger/expr/names.h"
#include "sim/debugger/expr/value_print.h"
#include "sim/debugger/session/evaluate.h"

enum { NAME_WIDTH = 15, HEX_WIDTH = 19 };

/* A type of a vector register's lanes, on a line of its own. */
static void show_lanes_as(const char *type_name, const uint8_t *bytes, unsigned size)
{
    ValueType type;
    if (!value_type_named(type_name, &type) || type.size > size)
        return;
    printf("  .%-*s", NAME_WIDTH - 3, type_name);
    lanes_print(stdout, type, bytes, size / type.size, false);
    putchar('\n');
}

static void show_vector(HalfstepMachine *machine, const Value *value, bool shows_every_type)
{
    static const char *const types[] = {"f16", "f32", "f64", "s8", "u8", "s16", "s32", "s64", NULL};
    uint8_t bytes[MAX_VIEW_BYTES];
    halfstep_read_register(machine, value->reg, bytes);
    lanes_print_bits(stdout, bytes, value->reg.size);
    if (!shows_every_type) {
        fputs("  f16 ", stdout);
        lanes_print(stdout, (ValueType){VALUE_FLOAT, 2}, bytes, value->reg.size / 2, false);
    }
    putchar('\n');
    for (const char *const *type = types; *type && shows_every_type; type++)
        show_lanes_as(*type, bytes, value->reg.size);
}

/* The name, the bits, and what they mean. */
static bool show_register(Debugger *debugger, const char *name, bool is_alone)
{
    HalfstepMachine *machine = debugger->inferior->machine;
    Scope *scope = &debugger->inferior->scope;
    char text[MAX_NAME_SIZE], fields[HALFSTEP_TEXT_SIZE];
    uint8_t bytes[MAX_VIEW_BYTES] = {0};
    Value value;
    snprintf(text, sizeof text, "$%s", name + (*name == '$'));
    if (!debugger_evaluate(debugger, text, &value))
        return false;
    if (value.place != HALFSTEP_IN_REGISTER)
        return show_error(debugger->output, "'%s' is not a register", name);
    print_styled(debugger->output, STYLE_NAME, "%-*s ", NAME_WIDTH - 1, text + 1);
    if (is_vector_id(value.reg.id) && !strchr(name, '.')) {
        show_vector(machine, &value, is_alone);
        return true;
    }
    value_read(scope, &value, bytes, value.reg.size);
    uint64_t bits = lane_get(bytes, 8, 0);
    bool has_fields =
        value.is_bits && halfstep_describe_register(machine, value.reg.id, bits, fields, sizeof fields);
    if (type_is_array(value.type)) {
        lanes_print_bits(stdout, bytes, value.reg.size);
        fputs("  ", stdout);
    } else {
        printf("0x%-*" PRIx64, value.is_bits && !has_fields ? 0 : HEX_WIDTH - 2, bits);
    }
    if (has_fields)
        printf("[ %s%s]", fields, *fields ? " " : "");
    else if (!value.is_bits)
        value_print(stdout, scope, &value, 0);
    putchar('\n');
    return true;
}

static void show_range(Debugger *debugger, int first, int limit)
{
    HalfstepMachine *machine = debugger->inferior->machine;
    for (int id = first; id < limit; id++)
        if (halfstep_register_name(machine, id))
            show_register(debugger, halfstep_register_name(machine, id), false);
}

static bool show_group_or_register(Debugger *debugger, const char *name)
{
    if (!strcasecmp(name, "all"))
        show_range(debugger, HALFSTEP_X0, halfstep_register_limit());
    else if (!strcasecmp(name, "general"))
        show_range(debugger, HALFSTEP_X0, HALFSTEP_V0);
    else if (!strcasecmp(name, "vector") || !strcasecmp(name, "float"))
        show_range(debugger, HALFSTEP_FPSR, HALFSTEP_SYSTEM);
    else if (!strcasecmp(name, "system"))
        show_range(debugger, HALFSTEP_SYSTEM, halfstep_register_limit());
    else
        return show_register(debugger, name, true);
    return true;
}

static bool command_info_registers(Debugger *debugger, const char *names)
{
    for (const char *at = *names ? names : "general"; *at; at += strspn(at, " \t,")) {
        char name[MAX_NAME_SIZE - 1];
        int length = (int)strcspn(at, " \t,");
        snprintf(name, sizeof name, "%.*s", length, at);
        if (!show_group_or_register(debugger, name))
            return false;
        at += length;
    }
    return true;
}

static bool command_info_all_registers(Debugger *debugger, const char *arguments __attribute__((unused)))
{
    return command_info_registers(debugger, "all");
}

const Command register_commands[] = {
    {"info registers", "r", "[all|vector|system|REG...]", "show registers, with their fields",
     .run = command_info_registers, .completion = COMPLETE_EXPRESSION,
     .details =
         "By default the general and status registers. One vector register is shown in every lane type.",
     .examples = "info registers q0\ninfo registers sctlr fpscr"},
    {"info all-registers", "", "", "the same as info registers all", .run = command_info_all_registers},
    {0},
};
