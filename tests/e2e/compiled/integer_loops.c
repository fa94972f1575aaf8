/* Loops that compilers vectorise, over every integer type. */
#include "digest.h"

enum { N = 67 }; /* leaves a tail at every vector width */

#define LOOP(name, statement)   \
    for (int i = 0; i < N; i++) \
        (statement);            \
    absorb(out, sizeof(out));   \
    report(name)

/* U is T without a sign, in which overflow is defined. Wide holds a product of values less SPARE bits. */
#define DEFINE_LOOPS(T, U, Wide)                                                                     \
    static NOINLINE void loops_##T(void)                                                             \
    {                                                                                                \
        enum { BITS = 8 * sizeof(T), SPARE = sizeof(Wide) > sizeof(T) ? 0 : 33 };                    \
        static T a[4 * N], b[N], out[3 * N];                                                         \
        for (int i = 0; i < 4 * N; i++)                                                              \
            a[i] = random_integer(), b[i / 4] = random_bits();                                       \
        LOOP(#T " multiply-add", out[i] = 1u * (U)a[i] * (U)b[i] + (U)a[i + N]);                     \
        LOOP(#T " logic", out[i] = (a[i] & ~b[i]) ^ (b[i] >> 3 | (U)a[i] << 2));                     \
        LOOP(#T " shift", out[i] = a[i] >> (b[i] & (BITS - 1)));                                     \
        LOOP(#T " clamp", out[i] = a[i] < 5 ? 5 : a[i] > 100 ? 100 : a[i]);                          \
        LOOP(#T " difference", out[i] = a[i] > b[i] ? (U)a[i] - (U)b[i] : (U)b[i] - (U)a[i]);        \
        LOOP(#T " average", out[i] = ((Wide)(a[i] >> SPARE) + (b[i] >> SPARE) + 1) >> 1);            \
        LOOP(#T " high half", out[i] = (Wide)(a[i] >> SPARE) * (b[i] >> SPARE) >> BITS % 64);        \
        LOOP(#T " divide", out[i] = b[i] / 7);                                                       \
        LOOP(#T " reverse", out[i] = a[N - 1 - i]);                                                  \
        LOOP(#T " gather four", out[i] = (a[4 * i] ^ a[4 * i + 1]) | (a[4 * i + 2] & a[4 * i + 3])); \
        LOOP(#T " scatter three", (out[3 * i] = a[i], out[3 * i + 1] = b[i], out[3 * i + 2] = i));   \
        uint64_t total = 0;                                                                          \
        uint32_t dot = 0, matches = 0;                                                               \
        T least = a[0], most = a[0];                                                                 \
        for (int i = 0; i < N; i++)                                                                  \
            dot += (uint32_t)a[i] * (uint32_t)b[i];                                                  \
        for (int i = 0; i < N; i++)                                                                  \
            total += b[i], matches += a[i] < b[i];                                                   \
        for (int i = 0; i < N; i++)                                                                  \
            least = a[i] < least ? a[i] : least, most = b[i] > most ? b[i] : most;                   \
        absorb((uint64_t[]){total, dot, matches, least, most}, 5 * sizeof(uint64_t));                \
        report(#T " reductions");                                                                    \
    }

DEFINE_LOOPS(int8_t, uint8_t, int32_t)
DEFINE_LOOPS(uint8_t, uint8_t, uint32_t)
DEFINE_LOOPS(int16_t, uint16_t, int32_t)
DEFINE_LOOPS(uint16_t, uint16_t, uint32_t)
DEFINE_LOOPS(int32_t, uint32_t, int64_t)
DEFINE_LOOPS(uint32_t, uint32_t, uint64_t)
DEFINE_LOOPS(int64_t, uint64_t, int64_t)
DEFINE_LOOPS(uint64_t, uint64_t, uint64_t)

int main(void)
{
    loops_int8_t();
    loops_uint8_t();
    loops_int16_t();
    loops_uint16_t();
    loops_int32_t();
    loops_uint32_t();
    loops_int64_t();
    loops_uint64_t();
    return 0;
}
