#include "decoder/operands/simd.h"

#include <inttypes.h>

void print_simd(Text *out, unsigned reg, unsigned size, bool q, bool s)
{
    if (s)
        print_scalar(out, reg, size);
    else
        print_vec(out, reg, size, 8u << q >> size);
}

void print_d_table(Text *out, unsigned reg, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        print_format(out, "%sd%u", i ? ", " : "{", reg + i);
    print_string(out, "}");
}

static uint64_t repeated(uint64_t value, unsigned width)
{
    return value * (UINT64_MAX / ones(width));
}

uint64_t expand_simd_immediate(bool op, unsigned cmode, unsigned imm8)
{
    if (cmode < 8)
        return repeated(imm8 << 8 * (cmode >> 1), 32);
    if (cmode < 12)
        return repeated(imm8 << 8 * bit(cmode, 1), 16);
    if (cmode < 14)
        return repeated(((imm8 + 1) << (8 << bit(cmode, 0))) - 1, 32);
    if (!op)
        return repeated(imm8, 8);
    uint64_t mask = 0;
    for (unsigned i = 0; i < 8; i++)
        mask |= bit(imm8, i) * UINT64_C(0xff) << 8 * i;
    return mask;
}

void print_byte_mask(Text *out, uint64_t mask)
{
    print_format(out, "#%#016" PRIx64, mask);
}

void print_lane_immediate(Text *out, uint64_t expanded, unsigned size)
{
    print_format(out, "#0x%" PRIx64, expanded & ones(8u << size));
}
