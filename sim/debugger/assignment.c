/* The right side of "=". Nothing is written unless all of it is good. */
#include <inttypes.h>
#include <string.h>

#include "sim/debugger/expression.h"
#include "sim/debugger/names.h"

enum { MAX_ASSIGNED_BYTES = 4096, MAX_ITEM = 1200 };

/* As a signed or as an unsigned number. */
static bool fits(uint64_t value, unsigned width)
{
    return width >= 64 || value >> width == 0 || ~value >> (width - 1) == 0;
}

static bool convert(Scope *scope, const Operand *value, ValueType type, unsigned width, uint64_t *bits)
{
    if (value_is_float(type))
        return operand_convert(scope, value, type, bits);
    if (!operand_convert(scope, value, (ValueType){VALUE_UNSIGNED, 8}, bits))
        return false;
    return fits(*bits, width) || scope_fail(scope, "%" PRId64 " (0x%" PRIx64 ") does not fit in %u bit%s",
                                            (int64_t)*bits, *bits, width, width == 1 ? "" : "s");
}

/* One value, which ends at a comma, a brace or the end of the text. */
static bool scan_item(Scope *scope, const char **text, ValueType type, unsigned width, uint64_t *bits)
{
    char item[MAX_ITEM];
    *text = after_blanks(*text);
    size_t length = strcspn(*text, ",} \t");
    const char *after = after_blanks(*text + length);
    snprintf(item, sizeof item, "%.*s", (int)length, *text);
    if (value_is_float(type) && length < sizeof item && strchr(",}", *after)) {
        bool is_hex = strspn(item, "0x") >= 2 && item[1] == 'x';
        if (value_parse(type, item, bits)) {
            *text = after;
            return true;
        }
        if (is_hex && name_length(item) == length)
            return scope_fail(scope, "%.40s is not a pattern of %u bits", item, width);
    }
    Operand value;
    return expression_evaluate_start(scope, text, &value) && convert(scope, &value, type, width, bits);
}

static bool at_end(Scope *scope, const char *text)
{
    return !*after_blanks(text) ||
           scope_fail(scope, "unexpected '%.40s' after the value", after_blanks(text));
}

static bool assign_scalar(Scope *scope, const Operand *target, const char *text)
{
    ValueType type = scalar_type(scope, target->type);
    uint64_t bits;
    return scan_item(scope, &text, type, target->bit_size ? target->bit_size : 8 * type.size, &bits) &&
           at_end(scope, text) && operand_write(scope, target, &bits, type.size);
}

/* A list gives the first elements, and the rest are zero. One value with no braces goes to every element. */
static bool scan_elements(Scope *scope, const char *text, ValueType type, size_t count, uint8_t *bytes)
{
    bool braced = *text == '{';
    size_t given = 0;
    uint64_t bits;
    for (text += braced; given == 0 || *text == ','; given++) {
        text += given > 0;
        if (given == count)
            return scope_fail(scope, "too many values for %zu elements", count);
        if (!scan_item(scope, &text, type, 8 * type.size, &bits))
            return false;
        lane_put(bytes, type.size, given, bits);
    }
    for (size_t i = 1; given == 1 && !braced && i < count; i++)
        lane_put(bytes, type.size, i, bits);
    if (braced && *text++ != '}')
        return scope_fail(scope, "the list needs a closing '}'");
    return at_end(scope, text);
}

bool expression_assign(Scope *scope, const Operand *target, const char *text)
{
    text = after_blanks(text);
    if (type_is_scalar(target->type))
        return assign_scalar(scope, target, text);
    uint8_t bytes[MAX_ASSIGNED_BYTES] = {0};
    uint64_t size = type_size(scope, target->type);
    if (size > sizeof bytes)
        return scope_fail(scope, "at most %zu bytes can be set at once", sizeof bytes);

    Operand source;
    if (expression_evaluate(scope, text, &source) && !type_is_scalar(source.type)) {
        if (type_size(scope, source.type) != size)
            return scope_fail(scope, "the two sides differ in size");
        return operand_read(scope, &source, bytes, size) && operand_write(scope, target, bytes, size);
    }
    if (!type_is_array(target->type) || !type_is_scalar(type_inside(target->type)))
        return scope_fail(scope, "set its members one at a time, or the word at an address with *ADDR");
    LaneView view = {target->reg, scalar_type(scope, type_inside(target->type)), !target->is_bits};
    char error[LANE_ERROR_SIZE];
    if (target->is_register && target->place == HALFSTEP_IN_REGISTER &&
        lane_view_parse_value(view, text, bytes, error))
        return operand_write(scope, target, bytes, size);
    memset(bytes, 0, size);
    return scan_elements(scope, text, view.type, target->type.layers[0], bytes) &&
           operand_write(scope, target, bytes, size);
}
