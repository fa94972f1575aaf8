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
        print_register_name(out, reg, 4, "%s", named[reg - REG_SP32]);
    else
        print_register_name(out, reg, 4, "r%u", reg);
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
    print_register_name(out, 8 * reg, 8u << q, "%c%u", q ? 'q' : 'd', reg >> q);
}

void print_s(Text *out, unsigned reg)
{
    print_register_name(out, 4 * reg, 4, "s%u", reg);
}

void print_sd(Text *out, unsigned reg, unsigned size)
{
    if (size == 3)
        print_dq(out, reg, false);
    else
        print_s(out, slot_sd(reg, size));
}
