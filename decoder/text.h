/* The text of an instruction, and the printers that every table may use. */
#pragma once

#include "decoder/op.h"

/* VLDM names the most: a base and 32 others. */
enum { MAX_PRINTED_REGISTERS = 33 };

typedef struct PrintedRegister {
    char name[16];
    Slot slot;
    unsigned place; /* the number of a general register, or a vector's first byte in the register file */
    unsigned size;  /* in bytes */
    int index;      /* or -1 */
} PrintedRegister;

typedef struct PrintedRegisters {
    unsigned count;
    PrintedRegister registers[MAX_PRINTED_REGISTERS];
} PrintedRegisters;

typedef struct Text {
    char *buffer; /* always terminated; what does not fit is dropped */
    size_t capacity, length;
    bool absolute;   /* write targets as addresses, not offsets */
    bool has_target; /* set by whichever printer knows the address that the instruction refers to */
    uint64_t target;
    Slot slot;                 /* the one that the register being printed stands for */
    PrintedRegisters *printed; /* if not null, receives each register that is printed */
} Text;

void print_string(Text *out, const char *string);
void print_format(Text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Every register operand is printed by this, with its `place` and `size` as in PrintedRegister. */
void print_register_name(Text *out, unsigned place, unsigned size, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* "[3]", after a vector register or a list of them. */
void print_lane(Text *out, unsigned index);
void print_decimal(Text *out, int64_t value);
/* As C's %#x: "0", or with "0x". */
void print_hex(Text *out, uint64_t value);
/* "#offset" or, if absolute, the target. */
void print_label(Text *out, int64_t offset, uint64_t target);
/* Prints nothing, but records the address that the instruction refers to. */
void print_refers_to(Text *out, uint64_t target);
void print_condition(Text *out, unsigned condition);
