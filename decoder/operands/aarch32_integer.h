/* The immediates, shifts and addresses of the A32 and T32 integer instructions. */
#pragma once

#include "decoder/decoder.h"

/* A32ExpandImm and T32ExpandImm */
uint32_t a32_constant(unsigned field);
uint32_t t32_constant(unsigned field);
/* "#value" or, if an assembler would choose another encoding for that, "#byte, #rotation". */
void print_a32_constant(Text *out, unsigned field, bool is_unsigned);

/* ", lsl #3", ", rrx" or nothing, from the fields that DecodeImmShift takes. */
void print_shift_field(Text *out, unsigned shift, unsigned i);

/* What follows the base register of an address, from the P, U and W bits: ", #-4]!" or "], #4". */
void print_r_offset(Text *out, bool p, bool u, bool w, unsigned i);

/* The T and E letters of an IT instruction. */
void print_then_else(Text *out, unsigned first, unsigned mask);

/* The numbers of the registers in a list, four bits each, the lowest first. */
uint64_t register_numbers(unsigned list);
