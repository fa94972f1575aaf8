/* The few definitions that every layer uses. They live here because fp/ is the lowest one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Without optimisation nothing folds, so forced inlining would only multiply the code. */
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef unsigned __int128 uint128;
typedef __int128 int128;

/* A mask of the low `width` bits, 0 to 64. */
INLINE uint64_t ones(unsigned width)
{
    return width >= 64 ? ~UINT64_C(0) : (UINT64_C(1) << width) - 1;
}

/* value<high:low> */
INLINE uint64_t bits(uint64_t value, unsigned high, unsigned low)
{
    return value >> low & ones(high - low + 1);
}

INLINE bool bit(uint64_t value, unsigned position)
{
    return value >> position & 1;
}

/* The low `width` bits, 1 to 64, as a signed number. */
INLINE int64_t sign_extend(uint64_t value, unsigned width)
{
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

/* The position of the highest set bit, or -1 for zero. */
INLINE int highest_bit(uint64_t value)
{
    return value ? 63 - __builtin_clzll(value) : -1;
}

/* The position of the lowest set bit, or 64 for zero. */
INLINE int lowest_bit(uint64_t value)
{
    return value ? __builtin_ctzll(value) : 64;
}
