#include "sim/support/values.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    ValueType type;
} named_types[] = {
    {"u8", {VALUE_UNSIGNED, 1}},  {"u16", {VALUE_UNSIGNED, 2}}, {"u32", {VALUE_UNSIGNED, 4}},
    {"u64", {VALUE_UNSIGNED, 8}}, {"s8", {VALUE_SIGNED, 1}},    {"s16", {VALUE_SIGNED, 2}},
    {"s32", {VALUE_SIGNED, 4}},   {"s64", {VALUE_SIGNED, 8}},   {"i8", {VALUE_SIGNED, 1}},
    {"i16", {VALUE_SIGNED, 2}},   {"i32", {VALUE_SIGNED, 4}},   {"i64", {VALUE_SIGNED, 8}},
    {"f16", {VALUE_FLOAT, 2}},    {"f32", {VALUE_FLOAT, 4}},    {"f64", {VALUE_FLOAT, 8}},
    {"bf16", {VALUE_BFLOAT, 2}},  {NULL, {VALUE_UNSIGNED, 0}},
};

bool value_type_named(const char *name, ValueType *type)
{
    for (size_t i = 0; named_types[i].name; i++) {
        if (strcasecmp(named_types[i].name, name) == 0) {
            *type = named_types[i].type;
            return true;
        }
    }
    return false;
}

const char *value_type_name(ValueType type)
{
    for (size_t i = 0; named_types[i].name; i++)
        if (named_types[i].type.kind == type.kind && named_types[i].type.size == type.size)
            return named_types[i].name;
    return "?";
}

static uint64_t sign_bit(ValueType type)
{
    return UINT64_C(1) << (8 * type.size - 1);
}

uint64_t value_extend(ValueType type, uint64_t bits)
{
    bool negative = type.kind == VALUE_SIGNED && bits & sign_bit(type);
    return negative ? bits | ~value_mask(type.size) : bits & value_mask(type.size);
}

unsigned float_fraction_bits(ValueType type)
{
    return type.kind == VALUE_BFLOAT ? 7 : type.size == 2 ? 10 : type.size == 4 ? 23 : 52;
}

static uint64_t smallest_normal(ValueType type)
{
    return UINT64_C(1) << float_fraction_bits(type);
}

static uint64_t infinity_bits(ValueType type)
{
    return sign_bit(type) - smallest_normal(type);
}

static uint64_t quiet_bit(ValueType type)
{
    return smallest_normal(type) >> 1;
}

static int exponent_bias(ValueType type)
{
    return (int)(infinity_bits(type) >> float_fraction_bits(type) >> 1);
}

FloatClass float_class(ValueType type, uint64_t bits)
{
    uint64_t magnitude = bits & (sign_bit(type) - 1);
    if (magnitude > infinity_bits(type))
        return magnitude & quiet_bit(type) ? FLOAT_QUIET_NAN : FLOAT_SIGNALLING_NAN;
    if (magnitude < smallest_normal(type))
        return magnitude ? FLOAT_SUBNORMAL : FLOAT_ZERO;
    return magnitude == infinity_bits(type) ? FLOAT_INFINITY : FLOAT_NORMAL;
}

double float_to_double(ValueType type, uint64_t bits)
{
    uint64_t magnitude = bits & (sign_bit(type) - 1), one = smallest_normal(type);
    int exponent = (int)(magnitude / one);
    double value = magnitude == infinity_bits(type) ? INFINITY : NAN;
    if (magnitude < infinity_bits(type))
        value = ldexp((double)(magnitude % one + (exponent ? one : 0)),
                      (exponent ? exponent : 1) - exponent_bias(type) - (int)float_fraction_bits(type));
    return copysign(value, bits & sign_bit(type) ? -1 : 1);
}

bool float_distance(ValueType type, uint64_t x, uint64_t y, uint64_t *distance)
{
    uint64_t a = x & (sign_bit(type) - 1), b = y & (sign_bit(type) - 1);
    *distance = (x ^ y) & sign_bit(type) ? a + b : a > b ? a - b : b - a;
    return a <= infinity_bits(type) && b <= infinity_bits(type);
}

uint64_t float_from_double(ValueType type, double value)
{
    uint64_t sign = signbit(value) ? sign_bit(type) : 0;
    if (isnan(value))
        return sign | infinity_bits(type) | quiet_bit(type);
    int bias = exponent_bias(type), exponent = value == 0 ? -bias : ilogb(value);
    if (exponent > bias)
        return sign | infinity_bits(type);
    if (exponent < 1 - bias)
        exponent = 1 - bias;
    /* The leading one, and any carry out of the rounding, add themselves to the exponent field. */
    uint64_t significand = (uint64_t)nearbyint(ldexp(fabs(value), (int)float_fraction_bits(type) - exponent));
    return sign | ((uint64_t)(exponent + bias - 1) * smallest_normal(type) + significand);
}

static double scan_rounding(const char *text, int rounding)
{
    fesetround(rounding);
    double value = strtod(text, NULL);
    fesetround(FE_TONEAREST);
    return value;
}

/* Of the two doubles around the number, the odd one. Narrowing that is the same as rounding only once. */
static double scan_to_odd(const char *text)
{
    double below = scan_rounding(text, FE_DOWNWARD), above = scan_rounding(text, FE_UPWARD);
    return float_from_double((ValueType){VALUE_FLOAT, 8}, below) & 1 ? below : above;
}

static const char *scan_nan(ValueType type, const char *text, uint64_t *bits)
{
    const char *at = text + (*text == '-' || *text == '+');
    bool signalling = tolower((unsigned char)*at) == 's';
    at += signalling || tolower((unsigned char)*at) == 'q';
    if (strncasecmp(at, "nan", 3) != 0)
        return text;
    at += 3;
    uint64_t payload = signalling;
    if (at[0] == '(' && isdigit((unsigned char)at[1])) {
        char *end;
        payload = strtoull(at + 1, &end, 0);
        if (*end != ')' || payload >= quiet_bit(type) || (signalling && payload == 0))
            return text;
        at = end + 1;
    }
    *bits = (*text == '-' ? sign_bit(type) : 0) | infinity_bits(type) | (signalling ? 0 : quiet_bit(type)) |
            payload;
    return at;
}

const char *float_scan(ValueType type, const char *text, uint64_t *bits)
{
    char *end;
    double nearest = strtod(text, &end);
    if (end == text || isnan(nearest))
        return scan_nan(type, text, bits);
    *bits = float_from_double(type, type.size == 8 ? nearest : scan_to_odd(text));
    return end;
}

static bool reads_back(ValueType type, uint64_t bits, int digits, int rounding, char text[VALUE_TEXT_SIZE])
{
    double value = float_to_double(type, bits);
    uint64_t read = 0;
    fesetround(rounding);
    snprintf(text, VALUE_TEXT_SIZE, "%.*g", digits, value);
    fesetround(FE_TONEAREST);
    float_scan(type, text, &read);
    return read == bits;
}

static void format_number(ValueType type, uint64_t bits, char text[VALUE_TEXT_SIZE])
{
    double value = float_to_double(type, bits);
    /* 65504 is no longer than 65500, and easier to read than 6.55e+04. */
    if (fabs(value) < 1e9 && value == trunc(value)) {
        snprintf(text, VALUE_TEXT_SIZE, "%.0f", value);
        return;
    }
    /* At a power of two there is more room above than below, so the farther decimal may be the one to fit. */
    bool lopsided = bits % smallest_normal(type) == 0;
    for (int digits = 1; digits <= 17; digits++)
        if (reads_back(type, bits, digits, FE_TONEAREST, text) ||
            (lopsided && reads_back(type, bits, digits, value < 0 ? FE_DOWNWARD : FE_UPWARD, text)))
            return;
}

static void format_nan(ValueType type, uint64_t bits, char text[VALUE_TEXT_SIZE])
{
    uint64_t payload = bits & (quiet_bit(type) - 1);
    int length =
        sprintf(text, "%s%cNaN", bits & sign_bit(type) ? "-" : "", bits & quiet_bit(type) ? 'q' : 's');
    if (payload)
        sprintf(text + length, "(0x%" PRIx64 ")", payload);
}

char *value_format(ValueType type, uint64_t bits, char text[VALUE_TEXT_SIZE])
{
    bits = value_extend(type, bits);
    if (type.kind == VALUE_UNSIGNED)
        snprintf(text, VALUE_TEXT_SIZE, "%" PRIu64, bits);
    else if (type.kind == VALUE_SIGNED)
        snprintf(text, VALUE_TEXT_SIZE, "%" PRId64, (int64_t)bits);
    else if (float_class(type, bits) >= FLOAT_QUIET_NAN)
        format_nan(type, bits, text);
    else
        format_number(type, bits, text);
    return text;
}

char *value_describe(ValueType type, uint64_t bits, char text[VALUE_TEXT_SIZE])
{
    size_t length = strlen(value_format(type, bits, text));
    if (value_is_float(type) && float_class(type, bits) == FLOAT_SUBNORMAL)
        snprintf(text + length, VALUE_TEXT_SIZE - length, " (subnormal)");
    return text;
}

bool value_parse(ValueType type, const char *text, uint64_t *bits)
{
    bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    bool is_hex = strncasecmp(digits, "0x", 2) == 0 && !strpbrk(digits, ".pP");
    if (value_is_float(type) && !is_hex)
        return *text && !*float_scan(type, text, bits);
    if (!isdigit((unsigned char)*digits) || (negative && value_is_float(type)))
        return false;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, is_hex ? 16 : 10);
    *bits = (negative ? -magnitude : magnitude) & value_mask(type.size);
    return !*end && !errno && magnitude <= (negative ? sign_bit(type) : value_mask(type.size));
}

const char *fp_exception_name(unsigned position)
{
    static const char *const names[] = {"Invalid",   "DivideByZero", "Overflow",
                                        "Underflow", "Inexact",      [7] = "InputDenormal"};
    return position < sizeof names / sizeof *names ? names[position] : NULL;
}
