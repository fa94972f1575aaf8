#include "decoder/operands/aarch32_integer.h"

static uint32_t rotate_word(uint32_t value, unsigned amount)
{
    return value >> (amount & 31) | value << (-amount & 31);
}

uint32_t a32_constant(unsigned field)
{
    return rotate_word(field & 0xff, 2 * (field >> 8));
}

uint32_t t32_constant(unsigned field)
{
    static const uint32_t copies[] = {0x00000001, 0x00010001, 0x01000100, 0x01010101};
    return field >> 10 ? rotate_word(0x80 | (field & 0x7f), field >> 7) : (field & 0xff) * copies[field >> 8];
}

void print_a32_constant(Text *out, unsigned field, bool is_unsigned)
{
    uint32_t value = a32_constant(field);
    unsigned least_rotation = 0;
    while (rotate_word(value, -least_rotation) > 0xff)
        least_rotation += 2;
    if (least_rotation != 2 * (field >> 8))
        print_format(out, "#%u, #%u", field & 0xff, 2 * (field >> 8));
    else if (is_unsigned)
        print_format(out, "#%u", value);
    else
        print_format(out, "#%d", (int32_t)value);
}

void print_shift_field(Text *out, unsigned shift, unsigned i)
{
    static const char names[][4] = {"lsl", "lsr", "asr", "ror"};
    if (i == 0 && shift == SHIFT_ROR)
        print_string(out, ", rrx");
    else if (i != 0 || shift != SHIFT_LSL)
        print_format(out, ", %s #%u", names[shift], i ? i : 32);
}

void print_r_offset(Text *out, bool p, bool u, bool w, unsigned i)
{
    if (!p)
        print_string(out, "]");
    if (!p || !u || w || i != 0)
        print_format(out, ", #%s%u", u ? "" : "-", i);
    if (p)
        print_string(out, w ? "]!" : "]");
}

void print_then_else(Text *out, unsigned first, unsigned mask)
{
    for (int position = 3; position > lowest_bit(mask); position--)
        print_string(out, bit(mask, position) == bit(first, 0) ? "t" : "e");
}

uint64_t register_numbers(unsigned list)
{
    uint64_t numbers = 0;
    for (unsigned position = 0; list; list &= list - 1, position += 4)
        numbers |= (uint64_t)lowest_bit(list) << position;
    return numbers;
}
