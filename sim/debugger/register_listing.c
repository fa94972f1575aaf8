/* info registers */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "halfstep/system.h"
#include "sim/debugger/commands.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/format.h"
#include "sim/debugger/names.h"
#include "sim/frontend/registers.h"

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

static void show_vector(Session *session, const Operand *value, bool shows_every_type)
{
    static const char *const types[] = {"f16", "f32", "f64", "s8", "u8", "s16", "s32", "s64", NULL};
    uint8_t bytes[MAX_VIEW_BYTES];
    halfstep_read_register(session->machine, value->reg, bytes);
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
static bool show_register(Session *session, const char *name, bool is_alone)
{
    Scope *scope = &session->scope;
    char text[MAX_NAME_SIZE], fields[HALFSTEP_TEXT_SIZE];
    uint8_t bytes[MAX_VIEW_BYTES] = {0};
    Operand value;
    snprintf(text, sizeof text, "$%s", name + (*name == '$'));
    if (!session_evaluate(session, text, &value))
        return false;
    if (value.place != HALFSTEP_IN_REGISTER)
        return session_fail(session, "'%s' is not a register", name);
    print_styled(session, STYLE_NAME, "%-*s ", NAME_WIDTH - 1, text + 1);
    if (is_vector_id(value.reg.id) && !strchr(name, '.')) {
        show_vector(session, &value, is_alone);
        return true;
    }
    operand_read(scope, &value, bytes, value.reg.size);
    uint64_t bits = lane_get(bytes, 8, 0);
    bool has_fields = value.is_bits &&
                      halfstep_describe_register(session->machine, value.reg.id, bits, fields, sizeof fields);
    if (type_is_array(value.type)) {
        lanes_print_bits(stdout, bytes, value.reg.size);
        fputs("  ", stdout);
    } else {
        printf("0x%-*" PRIx64, value.is_bits && !has_fields ? 0 : HEX_WIDTH - 2, bits);
    }
    if (has_fields)
        printf("[ %s%s]", fields, *fields ? " " : "");
    else if (!value.is_bits)
        operand_print(stdout, scope, &value, 0);
    putchar('\n');
    return true;
}

static void show_range(Session *session, int first, int limit)
{
    for (int id = first; id < limit; id++)
        if (halfstep_register_name(session->machine, id))
            show_register(session, halfstep_register_name(session->machine, id), false);
}

static bool show_group_or_register(Session *session, const char *name)
{
    if (!strcasecmp(name, "all"))
        show_range(session, HALFSTEP_X0, halfstep_register_limit());
    else if (!strcasecmp(name, "general"))
        show_range(session, HALFSTEP_X0, HALFSTEP_V0);
    else if (!strcasecmp(name, "vector") || !strcasecmp(name, "float"))
        show_range(session, HALFSTEP_FPSR, HALFSTEP_SYSTEM);
    else if (!strcasecmp(name, "system"))
        show_range(session, HALFSTEP_SYSTEM, halfstep_register_limit());
    else
        return show_register(session, name, true);
    return true;
}

bool command_info_registers(Session *session, const char *names)
{
    for (const char *at = *names ? names : "general"; *at; at += strspn(at, " \t,")) {
        char name[MAX_NAME_SIZE - 1];
        int length = (int)strcspn(at, " \t,");
        snprintf(name, sizeof name, "%.*s", length, at);
        if (!show_group_or_register(session, name))
            return false;
        at += length;
    }
    return true;
}

bool command_info_all_registers(Session *session, const char *arguments __attribute__((unused)))
{
    return command_info_registers(session, "all");
}
