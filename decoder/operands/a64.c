#include "decoder/operands/a64.h"

void print_reg(Text *out, unsigned reg, bool sf)
{
    if (reg == 31)
        print_string(out, sf ? "xzr" : "wzr");
    else
        print_register_name(out, reg, 4u << sf, "%c%u", sf ? 'x' : 'w', reg);
}

void print_reg_sp(Text *out, unsigned reg, bool sf)
{
    if (reg == 31)
        print_register_name(out, REG_SP, 4u << sf, sf ? "sp" : "wsp");
    else
        print_reg(out, reg, sf);
}

void print_base(Text *out, unsigned reg)
{
    print_reg_sp(out, reg, true);
}

void print_shifted(Text *out, unsigned shift, unsigned amount)
{
    static const char *const names[] = {"lsl", "lsr", "asr", "ror"};
    if (shift != SHIFT_LSL || amount)
        print_format(out, ", %s #%u", names[shift], amount);
}

void print_extended(Text *out, unsigned option, unsigned amount, bool sf, bool near_sp)
{
    if (near_sp && option == (sf ? 3 : 2)) {
        print_shifted(out, SHIFT_LSL, amount);
        return;
    }
    print_format(out, ", %cxt%c", "us"[option >> 2], "bhwx"[option & 3]);
    if (amount)
        print_format(out, " #%u", amount);
}

void print_offset(Text *out, int64_t offset)
{
    if (offset)
        print_format(out, ", #%d", (int)offset);
}

void print_indexed(Text *out, int64_t offset, unsigned mode)
{
    if (mode & 1) {
        print_format(out, mode == 1 ? "], #%d" : ", #%d]!", (int)offset);
        return;
    }
    print_offset(out, offset);
    print_string(out, "]");
}

void print_scaled(Text *out, unsigned option, bool s, unsigned size)
{
    if (option != 3)
        print_extended(out, option, 0, true, false);
    else if (s)
        print_string(out, ", lsl");
    if (s)
        print_format(out, " #%u", size);
}

void print_prefetch(Text *out, unsigned operation)
{
    static const char *const kinds[] = {"pld", "pli", "pst"};
    unsigned kind = operation >> 3, level = bits(operation, 2, 1);
    if (kind == 3 || level == 3)
        print_format(out, "#%u", operation);
    else
        print_format(out, "%sl%u%s", kinds[kind], level + 1, operation & 1 ? "strm" : "keep");
}

uint64_t logical_immediate(bool sf, bool wide, unsigned immr, unsigned imms)
{
    int length = highest_bit(wide << 6 | (~imms & 0x3f));
    if (length < 1 || (wide && !sf))
        return 0;
    unsigned width = 1u << length, count = (imms & (width - 1)) + 1, rotation = immr & (width - 1);
    if (count == width)
        return 0;
    uint64_t pattern = ones(count);
    for (unsigned filled = width; filled < 64; filled *= 2)
        pattern |= pattern << filled;
    return (pattern >> rotation | pattern << (-rotation & 63)) & ones(32 << sf);
}

bool is_move_wide(uint64_t value, bool sf)
{
    for (unsigned position = 0; position < 32u << sf; position += 16) {
        uint64_t others = ones(32 << sf) & ~(UINT64_C(0xffff) << position);
        if ((value & others) == 0 || (value & others) == others)
            return true;
    }
    return false;
}
