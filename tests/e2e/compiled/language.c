/* The corners of C that need their own instruction sequences or the compiler's run-time library. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "digest.h"

enum { TRIALS = 100 };

typedef struct {
    float x, y, z;
} Point;

static NOINLINE double sum_arguments(const char *kinds, ...)
{
    va_list arguments;
    va_start(arguments, kinds);
    double sum = 0;
    for (; *kinds; kinds++)
        sum += *kinds == 'i'   ? va_arg(arguments, int)
               : *kinds == 'l' ? va_arg(arguments, long long)
               : *kinds == 'd' ? va_arg(arguments, double)
                               : va_arg(arguments, Point).y;
    va_end(arguments);
    return sum;
}

static void variable_arguments(void)
{
    int i = random_bits();
    long long l = random_integer();
    double d = random_real();
    Point p = {1, d, 3};
    ABSORB(sum_arguments("ildpdidldddpddiiill", i, l, d, p, d, i, d, l, d, d, d, p, d, d, i, i, i, l, l));
}

static jmp_buf escape;

static NOINLINE double descend(int depth, double carried)
{
    volatile char frame[depth + 1];
    frame[depth] = depth;
    if (depth == 0)
        longjmp(escape, (int)(carried * carried) + 1);
    if (depth > 100)
        return carried;
    return descend(depth - 1, carried * 1.1) * carried + frame[depth];
}

static void long_jumps(void)
{
    volatile int landings = 0;
    if (setjmp(escape))
        landings++;
    if (landings < 3)
        descend(random_bits() % 9, random_real());
    ABSORB(landings + random_real());
}

static void division(void)
{
    int64_t a = random_integer() / 2, b = random_integer() | 1;
    ABSORB(a / b ^ a % b);
    ABSORB((uint64_t)a / (uint64_t)b ^ (uint64_t)a % (uint64_t)b);
    ABSORB((int32_t)a / 2 / (int32_t)b ^ (uint32_t)a % (uint32_t)b);
    ABSORB(a / 1000000007 ^ (uint64_t)b % 10);
    ABSORB((double)a + (float)(uint64_t)b);
    ABSORB((int64_t)(a * 0.37));
#ifdef __SIZEOF_INT128__
    ABSORB(((__int128)a * b + a) / (b ^ 2));
#endif
}

static NOINLINE uint32_t dispatch(unsigned selector, uint32_t x, uint32_t y)
{
    switch (selector) {
    case 0: return x + (y << 5);
    case 1: return x >> (y & 31) | x << (-y & 31);
    case 2: return __builtin_bswap32(x) ^ __builtin_bswap16(y);
    case 3: return __builtin_clz(x | 1) + __builtin_ctz(y | 256);
    case 4: return __builtin_popcount(x) + __builtin_parity(y);
    case 5: return (int32_t)x < -128 ? -128 : (int32_t)x > 127 ? 127 : x;
    case 6: return (int16_t)x * (int16_t)(y >> 16);
    case 8: return (uint64_t)x * y >> 32;
    case 9: return ((int64_t)(int32_t)x * (int32_t)y + x) >> 32;
    case 10: return __builtin_add_overflow(x, y, &x) ? UINT32_MAX : x;
    case 11: return x > 5 && y < 900 && x != y ? x : ~y;
    case 12: return x + (int8_t)y + (uint16_t)(y >> 8);
    default: return random_bits();
    }
}

static void switch_tables(void)
{
    for (unsigned selector = 0; selector < 14; selector++) {
        uint32_t x = random_integer();
        ABSORB(dispatch(selector, x, random_integer()));
    }
}

static void bit_fields(void)
{
    static struct __attribute__((packed)) {
        int small : 5;
        unsigned middle : 13;
        long long large : 41;
        uint32_t unaligned;
    } fields[3];
    unsigned which = random_bits() % COUNT(fields);
    fields[which].small = fields[which].large >> 7;
    fields[which].middle += fields[which].unaligned;
    fields[which].large = random_integer();
    fields[which].unaligned ^= fields[which].small * fields[which].middle;
    absorb(fields, sizeof fields);
}

static void strings(void)
{
    static char buffer[400];
    size_t from = random_bits() % 100, to = random_bits() % 100, length = random_bits() % 200;
    memset(buffer + to, 'a' + length % 26, from);
    snprintf(buffer + from, 80, "%lld %g %#x", (long long)random_integer(), random_real(), (unsigned)length);
    memmove(buffer + to, buffer + from, length);
    ABSORB(strlen(buffer + to) + (memcmp(buffer + from, buffer + to, length) > 0) + !strchr(buffer, 'x'));
    absorb(buffer, sizeof buffer);
}

#define TRY(function)                            \
    for (int trial = 0; trial < TRIALS; trial++) \
        function();                              \
    report(#function)

int main(void)
{
    TRY(variable_arguments);
    TRY(long_jumps);
    TRY(division);
    TRY(switch_tables);
    TRY(bit_fields);
    TRY(strings);
    return 0;
}
