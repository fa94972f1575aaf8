/* The C library's mathematics, in single and double precision, on small and large arguments. */
#include <math.h>

#include "digest.h"

#define TRY(function, ...)                                                                          \
    for (int trial = 0; trial < 40; trial++) {                                                      \
        double x = trial % 4 ? random_real() : random_real() * random_integer(), y = random_real(); \
        (void)y;                                                                                    \
        ABSORB(function(__VA_ARGS__));                                                              \
        ABSORB(function##f(__VA_ARGS__));                                                           \
    }                                                                                               \
    report(#function)

int main(void)
{
    TRY(sin, x);
    TRY(cos, x);
    TRY(tan, x);
    TRY(asin, y / 7);
    TRY(atan2, x, y);
    TRY(tanh, x);
    TRY(exp, x);
    TRY(expm1, y);
    TRY(log, x);
    TRY(log2, fabs(x));
    TRY(pow, fabs(x), y);
    TRY(sqrt, x);
    TRY(cbrt, x);
    TRY(hypot, x, y);
    TRY(erf, y);
    TRY(tgamma, y);
    TRY(fmod, x, y);
    TRY(remainder, x, y);
    TRY(fma, x, y, -x);
    TRY(fmax, x, y);
    TRY(copysign, x, y);
    TRY(ldexp, y, (int)(y * 140));
    TRY(ceil, x);
    TRY(trunc, x);
    TRY(nearbyint, x);
    TRY(lround, y * 1000);
    TRY(llrint, y * 1e15);
    return 0;
}
