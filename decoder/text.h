/* The text of an instruction, and the printers that every table may use. */
#pragma once

#include "fp/base.h"

typedef struct Text {
    char *buffer; /* always terminated; what does not fit is dropped */
    size_t capacity, length;
    bool absolute;   /* write targets as addresses, not offsets */
    bool has_target; /* set by whichever printer knows the address that the instruction refers to */
    uint64_t target;
} Text;

void print_string(Text *out, const char *string);
void print_format(Text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void print_decimal(Text *out, int64_t value);
/* As C's %#x: "0", or with "0x". */
void print_hex(Text *out, uint64_t value);
/* "#offset" or, if absolute, the target. */
void print_label(Text *out, int64_t offset, uint64_t target);
/* Prints nothing, but records the address that the instruction refers to. */
void print_refers_to(Text *out, uint64_t target);
void print_condition(Text *out, unsigned condition);
