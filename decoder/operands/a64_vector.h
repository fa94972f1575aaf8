/* The vector-register operands of A64. */
#pragma once

#include "decoder/decoder.h"

/* v3.8h */
void print_vec(Text *out, unsigned reg, unsigned size, unsigned lanes);
INLINE unsigned slot_vec(unsigned reg)
{
    return 4 * reg;
}

/* b3, h3, s3, d3 or q3 */
void print_scalar(Text *out, unsigned reg, unsigned size);
INLINE unsigned slot_scalar(unsigned reg)
{
    return slot_vec(reg);
}

/* v3.h[5] */
void print_element(Text *out, unsigned reg, unsigned size, unsigned index);
INLINE unsigned slot_element(unsigned reg)
{
    return slot_vec(reg);
}

/* { v31.8h, v0.8h }, or with no lanes, { v31.h, v0.h } */
void print_vec_list(Text *out, unsigned reg, unsigned count, unsigned size, unsigned lanes);
INLINE unsigned slot_vec_list(unsigned reg)
{
    return slot_vec(reg);
}
