/* The printf command. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/debugger/commands/groups.h"
#include "sim/debugger/expr/expression.h"
#include "sim/debugger/session/evaluate.h"
#include "sim/frontend/text.h"

enum { MAX_STRING_LENGTH = 4096, MAX_FIELD_DIGITS = 3 };

static bool read_string(Scope *scope, const Value *value, char text[MAX_STRING_LENGTH])
{
    uint64_t address;
    if (!value_as_address(scope, value, &address))
        return false;
    Value character = value_in_memory(scope, type_of_number((ValueType){VALUE_UNSIGNED, 1}), address);
    text[MAX_STRING_LENGTH - 1] = '\0';
    for (size_t i = 0; i < MAX_STRING_LENGTH - 1 && (i == 0 || text[i - 1]); i++, character.address++)
        if (!value_read(scope, &character, &text[i], 1))
            return false;
    return true;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* `field` is "%" and any flags, width and precision. Every value has a type, so no size need be given. */
static bool print_field(FILE *out, Scope *scope, const char *field, int length, char letter,
                        const Value *value)
{
    char format[32], text[MAX_STRING_LENGTH];
    Number number;
    bool is_integer = strchr("diuxXo", letter);
    snprintf(format, sizeof format, "%.*s%s%c", length, field, is_integer ? "ll" : "", letter);
    if (letter == 's')
        return read_string(scope, value, text) && fprintf(out, format, text) >= 0;
    if (!value_as_number(scope, value, &number))
        return false;
    if (strchr("aefgAEFG", letter))
        return fprintf(out, format, number_to_double(number)) >= 0;
    if (!value_as_integer(scope, value, &number.bits))
        return false;
    if (letter == 'c')
        return fprintf(out, format, (int)(uint8_t)number.bits) >= 0;
    if (letter == 'p')
        return fprintf(out, "0x%" PRIx64, number.bits) >= 0;
    return fprintf(out, format,
                   strchr("di", letter) ? number.bits : number.bits & value_mask(number.type.size)) >= 0;
}

static size_t digits_at(const char *text)
{
    size_t count = strspn(text, "0123456789");
    return count < MAX_FIELD_DIGITS ? count : MAX_FIELD_DIGITS;
}

/* Moves `*format` from a "%" to its letter, and `*values` past a comma and an expression. */
static bool convert(FILE *out, Scope *scope, const char **format, const char **values)
{
    const char *field = *format, *end = field + 1;
    while (end - field < 8 && *end && strchr("-+ #0", *end))
        end++;
    end += digits_at(end);
    end += *end == '.' ? 1 + digits_at(end + 1) : 0;
    *format = end + strspn(end, "hlzjtL");
    if (!strchr("diuxXocspaefgAEFG", **format))
        return scope_fail(scope, "'%.*s' is not a conversion", (int)(*format + 1 - field), field);
    if (*(*values)++ != ',')
        return scope_fail(scope, "the format needs more values");
    Value value;
    return expression_evaluate_start(scope, values, &value) &&
           print_field(out, scope, field, (int)(end - field), **format, &value);
}

static bool print_formatted(FILE *out, Scope *scope, const char *text)
{
    const char *end = text + 1;
    while (*end && *end != '"')
        end += 1 + (end[0] == '\\' && end[1]);
    if (*text != '"' || !*end)
        return scope_fail(scope, "the format must be in double quotes");
    const char *values = after_blanks(end + 1);
    for (const char *at = text + 1; at < end; at++) {
        if (*at == '\\')
            fputc(*++at == 'n' ? '\n' : *at == 't' ? '\t' : *at, out);
        else if (*at != '%' || at[1] == '%')
            fputc(*(at += *at == '%'), out);
        else if (!convert(out, scope, &at, &values))
            return false;
    }
    return !*values || scope_fail(scope, "the format has no place for '%.40s'", values);
}

/* Nothing is written unless all of it is good. */
static bool command_printf(Debugger *debugger, const char *arguments)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return show_error(debugger->output, "out of memory");
    bool succeeded = print_formatted(out, &debugger->inferior->scope, arguments);
    if (fclose(out) == 0 && succeeded && length) {
        fwrite(text, 1, length, stdout);
        debugger->output->is_mid_line = text[length - 1] != '\n';
    }
    free(text);
    return debugger_check(debugger, succeeded);
}

const Command printf_commands[] = {
    {"printf", "", "\"FORMAT\"[, EXPR]...", "print values as C does", .run = command_printf,
     .completion = COMPLETE_EXPRESSION, .examples = "printf \"%d: %.3f\\n\", $steps, s0.f16"},
    {0},
};
