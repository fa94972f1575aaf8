/* Seeded inputs, and a line of output for each group of results, so that a difference points to its source.
 */
#ifndef DIGEST_H
#define DIGEST_H

#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define NOINLINE __attribute__((noinline))

/* Volatile, so that no compiler works the results out beforehand. */
static volatile uint64_t random_state = 0x9e3779b97f4a7c15;
static uint32_t digest;

static NOINLINE uint64_t random_bits(void)
{
    uint64_t x = random_state;
    x ^= x << 13;
    x ^= x >> 7;
    return random_state = x ^ x << 17;
}

/* Of any length and either sign, so that small values and the extremes both come up. */
static inline int64_t random_integer(void)
{
    uint64_t bits = random_bits();
    return (int64_t)bits >> (bits >> 8 & 63);
}

/* In [-8, 8). */
static inline double random_real(void)
{
    return (int64_t)random_bits() * 0x1p-60;
}

static NOINLINE void absorb(const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const uint8_t *)data)[i]) * 0x01000193 + 1;
}

#define ABSORB(value)                       \
    do {                                    \
        __typeof__((value)) copy = (value); \
        absorb(&copy, sizeof copy);         \
    } while (0)

static NOINLINE void report(const char *name)
{
    printf("%s %08lx\n", name, (unsigned long)digest);
    digest = 0;
}

#endif
