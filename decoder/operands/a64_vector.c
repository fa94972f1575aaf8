#include "decoder/operands/a64_vector.h"

static char size_letter(unsigned size)
{
    return "bhsdq"[size];
}

void print_vec(Text *out, unsigned reg, unsigned size, unsigned lanes)
{
    /* A precision of 0 prints no digits for 0. */
    print_register_name(out, 16 * reg, lanes ? lanes << size : 16, "v%u.%.0u%c", reg, lanes,
                        size_letter(size));
}

void print_scalar(Text *out, unsigned reg, unsigned size)
{
    print_register_name(out, 16 * reg, 1u << size, "%c%u", size_letter(size), reg);
}

void print_element(Text *out, unsigned reg, unsigned size, unsigned index)
{
    print_vec(out, reg, size, 0);
    print_lane(out, index);
}

void print_vec_list(Text *out, unsigned reg, unsigned count, unsigned size, unsigned lanes)
{
    for (unsigned i = 0; i < count; i++) {
        print_string(out, i ? ", " : "{ ");
        print_vec(out, (reg + i) % 32, size, lanes);
    }
    print_string(out, " }");
}
