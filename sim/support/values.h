/* Numbers as a lane holds them: reading them from text, and writing them so that they read back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum ValueKind { VALUE_UNSIGNED, VALUE_SIGNED, VALUE_FLOAT, VALUE_BFLOAT } ValueKind;

typedef struct ValueType {
    ValueKind kind;
    unsigned size; /* 1, 2, 4 or 8 bytes; at least 2 for VALUE_FLOAT, and 2 for VALUE_BFLOAT */
} ValueType;

typedef enum FloatClass {
    FLOAT_ZERO,
    FLOAT_SUBNORMAL,
    FLOAT_NORMAL,
    FLOAT_INFINITY,
    FLOAT_QUIET_NAN,
    FLOAT_SIGNALLING_NAN,
} FloatClass;

enum { VALUE_TEXT_SIZE = 48 };

static inline bool value_is_float(ValueType type)
{
    return type.kind >= VALUE_FLOAT;
}

static inline uint64_t value_mask(unsigned size)
{
    return size >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * size) - 1;
}

/* Sign-extends a signed integer and zero-extends everything else. */
uint64_t value_extend(ValueType type, uint64_t bits);

/* "f16", "bf16", "u8", "s32" and so on; "i32" is "s32". Letter case does not matter. */
bool value_type_named(const char *name, ValueType *type);
const char *value_type_name(ValueType type);

unsigned float_fraction_bits(ValueType type);
FloatClass float_class(ValueType type, uint64_t bits);
double float_to_double(ValueType type, uint64_t bits);
/* How many representable values apart two numbers are, counting infinity as the one after the largest.
 * False if either is a NaN. */
bool float_distance(ValueType type, uint64_t x, uint64_t y, uint64_t *distance);
/* Rounds to nearest, ties to even. */
uint64_t float_from_double(ValueType type, double value);
/* Reads what strtod() reads, or "qNaN" or "sNaN" with an optional "(PAYLOAD)", rounding only once. Returns
 * the end of the number, which is `text` if there is none. */
const char *float_scan(ValueType type, const char *text, uint64_t *bits);

/* The shortest decimal that reads back as the same bits, or "-inf", "qNaN", "sNaN(0x1)". Returns `text`. */
char *value_format(ValueType type, uint64_t bits, char text[VALUE_TEXT_SIZE]);
/* The same, followed by " (subnormal)" where that applies. */
char *value_describe(ValueType type, uint64_t bits, char text[VALUE_TEXT_SIZE]);
/* Reads one whole value. A 0x integer is a bit pattern whatever the type. False if it is not a number of
 * this type, or an integer that does not fit. */
bool value_parse(ValueType type, const char *text, uint64_t *bits);

/* "Invalid", "Inexact" and so on, by the flag's position in FPSR. Null for a bit that is no exception. */
const char *fp_exception_name(unsigned position);
