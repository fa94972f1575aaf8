#include "decoder/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void print_string(Text *out, const char *string)
{
    while (*string && out->length + 1 < out->capacity)
        out->buffer[out->length++] = *string++;
    out->buffer[out->length] = '\0';
}

void print_format(Text *out, const char *format, ...)
{
    char piece[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    print_string(out, piece);
}

void print_register_name(Text *out, unsigned place, unsigned size, const char *format, ...)
{
    PrintedRegister reg = {.slot = out->slot, .place = place, .size = size, .index = -1};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reg.name, sizeof reg.name, format, arguments);
    va_end(arguments);
    print_string(out, reg.name);
    if (out->printed && out->printed->count < MAX_PRINTED_REGISTERS)
        out->printed->registers[out->printed->count++] = reg;
}

void print_lane(Text *out, unsigned index)
{
    print_format(out, "[%u]", index);
    for (unsigned i = 0; out->printed && i < out->printed->count; i++) {
        PrintedRegister *reg = &out->printed->registers[i];
        size_t length = strlen(reg->name);
        if (reg->slot == out->slot && reg->index < 0) {
            reg->index = (int)index;
            snprintf(reg->name + length, sizeof reg->name - length, "[%u]", index);
        }
    }
}

void print_decimal(Text *out, int64_t value)
{
    print_format(out, "%" PRId64, value);
}

void print_hex(Text *out, uint64_t value)
{
    print_format(out, "%#" PRIx64, value);
}

void print_label(Text *out, int64_t offset, uint64_t target)
{
    print_refers_to(out, target);
    if (out->absolute)
        print_format(out, "0x%" PRIx64, target);
    else
        print_format(out, "#%" PRId64, offset);
}

void print_refers_to(Text *out, uint64_t target)
{
    out->has_target = true;
    out->target = target;
}

void print_condition(Text *out, unsigned condition)
{
    static const char names[16][3] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc",
                                      "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};
    print_string(out, names[condition]);
}
