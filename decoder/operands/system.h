/* The operands of system instructions. */
#pragma once

#include "decoder/decoder.h"
#include "decoder/system_registers.h"

/* SYSTEM_ENCODING, for the expressions of tables and signatures. */
INLINE unsigned system_encoding(unsigned op0, unsigned op1, unsigned crn, unsigned crm, unsigned op2)
{
    return SYSTEM_ENCODING(op0, op1, crn, crm, op2);
}

void print_hex_digit(Text *out, unsigned digit);
/* "ishst" and the like, or a number. */
void print_barrier(Text *out, unsigned option, bool aarch32);

/* By name if it can be accessed in that direction, and otherwise by its encoding. */
void print_system_register(Text *out, unsigned encoding, bool is_write);
bool is_system_operation(unsigned encoding);
/* A whole alias of SYS, such as "dc civac, x0". */
void print_system_operation(Text *out, unsigned encoding, unsigned reg);

/* `code` is R:M:M1. */
bool is_banked_register(unsigned code);
void print_banked(Text *out, unsigned code);
void print_fp_register(Text *out, unsigned number);
/* "CPSR_fc", "APSR_nzcvq" and so on. */
void print_status_fields(Text *out, bool spsr, unsigned mask);
void print_status_immediate(Text *out, unsigned byte, unsigned rotation);
/* All that follows "cps". */
void print_cps_operands(Text *out, unsigned imod, unsigned masks, bool change, unsigned mode, bool wide);
/* The rest of the address of LDC or STC, with its closing bracket. */
void print_coprocessor_offset(Text *out, bool p, bool u, bool w, unsigned words);
