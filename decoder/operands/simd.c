#include "decoder/operands/simd.h"

#include <inttypes.h>

#include "decoder/operands/aarch32.h"

void print_simd(Text *out, unsigned reg, unsigned size, bool q, bool s)
{
    if (s)
        print_scalar(out, reg, size);
    else
        print_vec(out, reg, size, 8u << q >> size);
}

void print_lane_type(Text *out, unsigned size, bool u)
{
    print_format(out, "%c%u", u ? 'u' : 's', 8u << size);
}

void print_d_table(Text *out, unsigned reg, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        print_string(out, i ? ", " : "{");
        print_dq(out, reg + i, false);
    }
    print_string(out, "}");
}

uint64_t expand_simd_immediate(bool op, unsigned cmode, unsigned imm8)
{
    if (cmode < 8)
        return repeat_lane_bits(imm8 << 8 * (cmode >> 1), 2);
    if (cmode < 12)
        return repeat_lane_bits(imm8 << 8 * bit(cmode, 1), 1);
    if (cmode < 14)
        return repeat_lane_bits(((imm8 + 1) << (8 << bit(cmode, 0))) - 1, 2);
    if (!op)
        return repeat_lane_bits(imm8, 0);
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
