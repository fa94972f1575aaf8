#include "decoder/operands/structure.h"

void print_structure_list(Text *out, unsigned reg, unsigned listed, unsigned step, unsigned lane)
{
    for (unsigned i = 0; i < listed; i++) {
        print_string(out, i ? ", " : "{");
        print_dq(out, (reg + i * step) % 32, false);
        if (lane == ALL_LANES)
            print_string(out, "[]");
        else if (lane != WHOLE_REGISTERS)
            print_lane(out, lane);
    }
    print_string(out, "}");
}

void print_structure_address(Text *out, unsigned reg, unsigned alignment, unsigned r)
{
    print_string(out, "[");
    print_r(out, reg);
    if (alignment > 1)
        print_format(out, ":%u", 8 * alignment);
    print_string(out, r == REG_SP32 ? "]!" : "]");
}
