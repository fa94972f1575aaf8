/* Interval arithmetic on unsigned values. A result may be wider than it need be, but is never too narrow. */
#pragma once

#include "fp/base.h"

typedef struct Range {
    uint64_t low, high; /* inclusive */
} Range;

INLINE Range exactly(uint64_t value)
{
    return (Range){value, value};
}

INLINE Range any_value(unsigned bits)
{
    return (Range){0, ones(bits)};
}

INLINE bool varies(Range a)
{
    return a.low != a.high;
}

/* The low bits of the numbers from `low` to `high`, which keep their order unless they wrap around. */
INLINE Range range_truncate(uint128 low, uint128 high, unsigned bits)
{
    return low >> bits == high >> bits ? (Range){low & ones(bits), high & ones(bits)} : any_value(bits);
}

INLINE Range range_field(Range a, unsigned lowest, unsigned bits)
{
    return range_truncate(a.low >> lowest, a.high >> lowest, bits);
}

INLINE Range range_is_zero(Range a)
{
    return (Range){a.high == 0, a.low == 0};
}

INLINE Range range_not(Range a, unsigned bits)
{
    return (Range){~a.high & ones(bits), ~a.low & ones(bits)};
}

INLINE Range range_add(Range a, Range b, Range carry, unsigned bits)
{
    return range_truncate((uint128)a.low + b.low + carry.low, (uint128)a.high + b.high + carry.high, bits);
}

INLINE Range range_carry_out(Range a, Range b, Range carry, unsigned bits)
{
    return (Range){((uint128)a.low + b.low + carry.low) >> bits,
                   ((uint128)a.high + b.high + carry.high) >> bits};
}

/* A field of the 128-bit product. */
INLINE Range range_multiply(Range a, Range b, unsigned lowest, unsigned bits)
{
    return range_truncate((uint128)a.low * b.low >> lowest, (uint128)a.high * b.high >> lowest, bits);
}

INLINE Range range_shift_left(Range a, unsigned amount, unsigned bits)
{
    return range_truncate((uint128)a.low << amount, (uint128)a.high << amount, bits);
}

/* Extends the sign of a value of `width` bits, and then shifts it right. */
INLINE Range range_shift_signed(Range a, unsigned width, unsigned amount, unsigned bits)
{
    if (varies(range_field(a, width - 1, 1)))
        return any_value(bits);
    return range_truncate((uint64_t)(sign_extend(a.low, width) >> amount),
                          (uint64_t)(sign_extend(a.high, width) >> amount), bits);
}

/* All values in a range agree in the bits above these. */
INLINE uint64_t varying_bits(Range a)
{
    return varies(a) ? ones(highest_bit(a.low ^ a.high) + 1) : 0;
}

/* From the bits that are set in every value, to those that may be set in any. */
INLINE Range range_of_bits(Range a)
{
    return (Range){a.low & ~varying_bits(a), a.low | varying_bits(a)};
}

INLINE Range range_and(Range a, Range b)
{
    Range x = range_of_bits(a), y = range_of_bits(b);
    /* A mask that keeps all the bits that vary keeps the order too. */
    if (!(varying_bits(a) & ~y.low) && !varies(b))
        return (Range){a.low & b.low, a.high & b.low};
    if (!(varying_bits(b) & ~x.low) && !varies(a))
        return (Range){b.low & a.low, b.high & a.low};
    return (Range){x.low & y.low, x.high & y.high};
}

INLINE Range range_or(Range a, Range b)
{
    return range_not(range_and(range_not(a, 64), range_not(b, 64)), 64);
}

INLINE Range range_xor(Range a, Range b)
{
    uint64_t unknown = varying_bits(a) | varying_bits(b);
    return (Range){(a.low ^ b.low) & ~unknown, (a.low ^ b.low) | unknown};
}

INLINE Range range_extend(Range value, unsigned width, bool sign, unsigned bits)
{
    value = range_field(value, 0, width);
    return sign ? range_shift_signed(value, width, 0, bits) : value;
}
