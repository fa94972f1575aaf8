#include "decoder/operands/fp.h"

#include "decoder/operands/a64_vector.h"
#include "decoder/operands/aarch32.h"

void print_fp_reg(Text *out, unsigned reg, unsigned size, unsigned lanes)
{
    if (lanes == 1)
        print_scalar(out, reg, size);
    else
        print_vec(out, reg, size, lanes);
}

static int constant_exponent(unsigned constant)
{
    return (int)sign_extend(constant >> 4, 3) + 1;
}

uint64_t fp_constant_bits(unsigned constant, unsigned size)
{
    unsigned width = 8 << size, exponent_bits = 2 + 3 * size, fraction_bits = width - 1 - exponent_bits;
    uint64_t exponent = ones(exponent_bits - 1) + constant_exponent(constant);
    return (uint64_t)bit(constant, 7) << (width - 1) | (exponent << 4 | constant % 16) << (fraction_bits - 4);
}

void print_fp_constant(Text *out, const Insn *insn, unsigned constant)
{
    /* Every constant is a whole number of hundred-millionths, so the host's locale need play no part. */
    const unsigned one = 100000000;
    unsigned units = (16 + constant % 16) * (one / 128) << (constant_exponent(constant) + 3);
    print_string(out, bit(constant, 7) ? "#-" : "#");
    if (insn->isa == ISA_A64) {
        print_format(out, "%u.%08u", units / one, units % one);
        return;
    }
    int exponent = units < one ? -1 : units >= 10 * one;
    unsigned digits = units / (exponent < 0 ? 10 : exponent == 0 ? 100 : 1000);
    print_format(out, "%u.%06ue%+03d", digits / 1000000, digits % 1000000, exponent);
}

void print_fp_type(Text *out, unsigned size)
{
    print_format(out, "f%u", 8u << size);
}

void print_fixed_type(Text *out, bool sign, unsigned size)
{
    print_format(out, "%c%u", sign ? 's' : 'u', 8u << size);
}

void print_fp_list(Text *out, unsigned reg, unsigned size, unsigned count)
{
    unsigned first = size == 3 ? reg : slot_sd(reg, size);
    print_string(out, "{");
    for (unsigned i = 0; i < count && first + i < 32; i++) {
        print_string(out, i ? ", " : "");
        if (size == 3)
            print_dq(out, first + i, false);
        else
            print_s(out, first + i);
    }
    print_string(out, "}");
}
