#include "decoder/operands/aarch32.h"

void print_c(Text *out, const Insn *insn)
{
    if (insn->cond != COND_AL)
        print_condition(out, insn->cond);
}

void print_r(Text *out, unsigned reg)
{
    static const char *const named[] = {"sp", "lr", "pc"};
    if (reg >= REG_SP32 && reg <= REG_PC32)
        print_string(out, named[reg - REG_SP32]);
    else
        print_format(out, "r%u", reg);
}

void print_r_list(Text *out, unsigned mask)
{
    print_string(out, "{");
    for (; mask; mask &= mask - 1) {
        print_r(out, lowest_bit(mask));
        if (mask & (mask - 1))
            print_string(out, ", ");
    }
    print_string(out, "}");
}

void print_dq(Text *out, unsigned reg, bool q)
{
    print_format(out, "%c%u", q ? 'q' : 'd', reg >> q);
}

void print_sd(Text *out, unsigned reg, unsigned size)
{
    if (size == 3)
        print_dq(out, reg, false);
    else
        print_format(out, "s%u", slot_sd(reg, size));
}
