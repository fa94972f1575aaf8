/* Loops that compilers vectorise, over half, single and double precision. */
#include "digest.h"

enum { N = 67 }; /* leaves a tail at every vector width */

typedef _Float16 half;

#define LOOP(name, out, value)  \
    for (int i = 0; i < N; i++) \
        (out)[i] = (value);     \
    absorb(out, sizeof(out));   \
    report(name)

/* Rounding is done in the other type, which is never half: clang 19 crashes on that in AArch32. */
#define DEFINE_LOOPS(T, Other)                                                                   \
    static NOINLINE void loops_##T(void)                                                         \
    {                                                                                            \
        static T a[2 * N], b[N], out[N];                                                         \
        static Other other[N];                                                                   \
        static int32_t words[N];                                                                 \
        static int16_t halfwords[N];                                                             \
        static uint8_t bytes[N];                                                                 \
        for (int i = 0; i < 2 * N; i++)                                                          \
            a[i] = random_real(), b[i / 2] = random_real();                                      \
        LOOP(#T " multiply-add", out, a[i] * b[i] + a[i + N]);                                   \
        LOOP(#T " multiply-subtract", out, -(a[i] * b[0]) - out[i]);                             \
        LOOP(#T " polynomial", out, ((T)0.25 * a[i] + (T)1.5) * a[i] - (T)0.3);                  \
        LOOP(#T " divide", out, a[i] / b[i]);                                                    \
        LOOP(#T " select", out, a[i] > b[i] ? a[i] - b[i] : b[i] * 2);                           \
        LOOP(#T " rectify", out, a[i] > 0 ? a[i] : 0);                                           \
        LOOP(#T " minimum", out, __builtin_fmin(a[i], b[i]));                                    \
        LOOP(#T " magnitude", out, __builtin_fabs(a[i] - b[i]));                                 \
        LOOP(#T " root", out, __builtin_sqrt(__builtin_fabs(a[i])));                             \
        LOOP(#T " pairs", out, a[2 * i] * a[2 * i] - a[2 * i + 1]);                              \
        LOOP(#T " to " #Other, other, a[i]);                                                     \
        LOOP(#T " from " #Other, out, other[i] * 3);                                             \
        LOOP(#Other " round", other, __builtin_floor(other[i]) + __builtin_round(other[i] * 3)); \
        LOOP(#T " to words", words, a[i] * 1000);                                                \
        LOOP(#T " to halfwords", halfwords, b[i] * 256);                                         \
        LOOP(#T " to bytes", bytes, (a[i] + 9) * 14);                                            \
        LOOP(#T " from integers", out, (T)words[i] / 16 + (T)halfwords[i] + (T)bytes[i]);        \
        T dot = 0, most = a[0];                                                                  \
        for (int i = 0; i < N; i++)                                                              \
            dot += a[i] * b[i];                                                                  \
        for (int i = 0; i < N; i++)                                                              \
            most = a[i] > most ? a[i] : most;                                                    \
        ABSORB(dot);                                                                             \
        ABSORB(most);                                                                            \
        report(#T " reductions");                                                                \
    }

DEFINE_LOOPS(half, float)
DEFINE_LOOPS(float, double)
DEFINE_LOOPS(double, float)

int main(void)
{
    loops_half();
    loops_float();
    loops_double();
    return 0;
}
