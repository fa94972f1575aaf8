#include "sim/frontend/lane_view.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/frontend/registers.h"

enum { MAX_NAME = 64, MAX_LITERAL = 1200 /* a double has up to 1074 digits after the point */ };

__attribute__((format(printf, 2, 3))) static bool reject(char error[LANE_ERROR_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error, LANE_ERROR_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

LaneView lane_view_of(HalfstepRegister reg, ValueType type)
{
    if (reg.size == 4 && value_is_float(type))
        reg.size = type.size < reg.size ? type.size : reg.size;
    return (LaneView){reg, type, true};
}

static ValueType natural_type(HalfstepRegister reg)
{
    bool is_float = is_vector_id(reg.id) && reg.size > 1 && reg.size < 16;
    return (ValueType){is_float ? VALUE_FLOAT : VALUE_UNSIGNED, reg.size < 8 ? reg.size : 8};
}

/* "8h" or "h". The count is 0 if there is none. */
static bool parse_arrangement(const char *text, ValueType *type, unsigned long *count)
{
    static const char letters[] = "bhsd";
    size_t digits = strspn(text, "0123456789");
    const char *letter = text[digits] ? strchr(letters, tolower((unsigned char)text[digits])) : NULL;
    if (!letter || text[digits + 1] || digits > 2 || *text == '0')
        return false;
    *count = strtoul(text, NULL, 10);
    *type = (ValueType){letter == letters ? VALUE_UNSIGNED : VALUE_FLOAT, 1u << (letter - letters)};
    return true;
}

static bool apply_suffix(LaneView *view, const char *name, const char *suffix, bool is_indexed, char *error)
{
    unsigned long count = 0;
    if (!value_type_named(suffix, &view->type) && !parse_arrangement(suffix, &view->type, &count))
        return reject(error, "'.%s' is not a lane view; try .8h, .4s, .f16, .f32, .u8 or .s16", suffix);
    if ((count ? count : 1) * view->type.size > view->reg.size)
        return reject(error, "%s has %u bits, too few for .%s", name, 8 * view->reg.size, suffix);
    if (count)
        view->reg.size = count * view->type.size;
    else if (!is_indexed)
        *view = lane_view_of(view->reg, view->type);
    view->is_typed = true;
    return true;
}

static bool apply_index(LaneView *view, const char *text, char *error)
{
    char *end;
    unsigned long index = strtoul(text, &end, 10);
    if (end == text || strcmp(end, "]") != 0 || index >= lane_view_count(*view))
        return reject(error, "the lane must be from [0] to [%u]", lane_view_count(*view) - 1);
    view->reg.offset += index * view->type.size;
    view->reg.size = view->type.size;
    return true;
}

bool lane_view_parse(HalfstepMachine *machine, const char *text, LaneView *view, char error[LANE_ERROR_SIZE])
{
    char copy[MAX_NAME], *index = copy;
    snprintf(copy, sizeof copy, "%s", text + (*text == '$'));
    char *suffix = strsep(&index, "["), *name = strsep(&suffix, ".");
    HalfstepRegister reg;
    if (!halfstep_find_register(machine, name, &reg))
        return reject(error, "%s", halfstep_error(machine));
    *view = (LaneView){reg, natural_type(reg), false};
    if (index && !suffix)
        return reject(error, "say what the lanes of %s are, as in %s.h[0] or %s.u8[0]", name, name, name);
    return (!suffix || apply_suffix(view, name, suffix, index, error)) &&
           (!index || apply_index(view, index, error));
}

/* The count of digits if the text is one 0x integer, and otherwise 0. */
static size_t hex_digit_count(const char *text)
{
    if (strncasecmp(text, "0x", 2) != 0)
        return 0;
    size_t count = strspn(text + 2, "0123456789abcdefABCDEF");
    return text[2 + count] ? 0 : count;
}

static bool parse_whole(const char *digits, size_t count, uint8_t *bytes, unsigned size, char *error)
{
    for (size_t i = 0; i < count; i++) {
        unsigned digit = strtoul((char[]){digits[count - 1 - i], 0}, NULL, 16);
        if (i / 2 < size)
            bytes[i / 2] |= digit << 4 * (i % 2);
        else if (digit)
            return reject(error, "0x%.40s does not fit in %u bits", digits, 8 * size);
    }
    return true;
}

static bool parse_lane(ValueType type, const char *text, size_t length, uint64_t *bits, char *error)
{
    char item[MAX_LITERAL];
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    snprintf(item, sizeof item, "%.*s", (int)length, text);
    return (length < sizeof item && value_parse(type, item, bits)) ||
           reject(error, "'%.40s' is not a value of type %s", item, value_type_name(type));
}

bool lane_view_parse_value(LaneView view, const char *text, uint8_t *bytes, char error[LANE_ERROR_SIZE])
{
    memset(bytes, 0, view.reg.size);
    size_t digits = hex_digit_count(text);
    if (digits > (view.is_typed ? 2 * view.type.size : 0))
        return parse_whole(text + 2, digits, bytes, view.reg.size, error);

    const char *end = text + strlen(text);
    bool braced = *text == '{' && end[-1] == '}';
    text += braced;
    end -= braced;
    unsigned count = 0, lanes = lane_view_count(view);
    uint64_t bits = 0;
    for (; text <= end; count++) {
        const char *comma = memchr(text, ',', end - text), *stop = comma ? comma : end;
        if (count == lanes)
            return reject(error, "too many values for %u lane%s", lanes, lanes == 1 ? "" : "s");
        if (!parse_lane(view.type, text, stop - text, &bits, error))
            return false;
        lane_put(bytes, view.type.size, count, bits);
        text = stop + 1;
    }
    for (unsigned i = 1; count == 1 && !braced && view.is_typed && i < lanes; i++)
        lane_put(bytes, view.type.size, i, bits);
    return true;
}

void lanes_print_bits(FILE *stream, const uint8_t *bytes, size_t size)
{
    fputs("0x", stream);
    while (size--)
        fprintf(stream, "%02x", bytes[size]);
}

void lanes_print(FILE *stream, ValueType type, const uint8_t *bytes, size_t count, bool hex)
{
    char text[VALUE_TEXT_SIZE];
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : count > 1 ? "{" : "", stream);
        if (hex)
            lanes_print_bits(stream, bytes + i * type.size, type.size);
        else
            fputs(value_describe(type, lane_get(bytes, type.size, i), text), stream);
    }
    fputs(count > 1 ? "}" : "", stream);
}
