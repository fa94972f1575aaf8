/* The host multiplies and adds only where both are exact, so its rounding mode does not matter and it raises
 * no flag. The one rounding is done in integers. Any lane that is out of the ordinary goes to the reference.
 */
#include "fp/half_lanes.h"

#include <string.h>

#define VECTOR_OF(count, type) type __attribute__((vector_size((count) * sizeof(type))))
typedef VECTOR_OF(8, int16_t) Halves; /* bit patterns, or as a set, -1 for each member */
typedef VECTOR_OF(8, uint32_t) Words;
typedef VECTOR_OF(8, float) Singles;
typedef VECTOR_OF(8, double) Doubles;
typedef VECTOR_OF(8, uint64_t) DoubleBits;
typedef VECTOR_OF(8, uint16_t) Unsigned;

enum { SIGN = INT16_MIN, MAGNITUDE = INT16_MAX, SMALLEST_NORMAL = 0x0400, INFINITE = 0x7c00, BIAS = 15 };

/* A product has 22 bits and an addend 11, so a double holds their sum if the exponents are this close. */
enum { WIDEST_GAP = 30 };

INLINE Halves load(const uint16_t lanes[FP_HALF_LANES])
{
    Halves halves;
    memcpy(&halves, lanes, sizeof halves);
    return halves;
}

INLINE bool is_empty(Halves set)
{
    uint64_t words[2];
    memcpy(words, &set, sizeof words);
    return !(words[0] | words[1]);
}

INLINE Halves zeros_among(Halves x)
{
    return (x & MAGNITUDE) == 0;
}

INLINE Halves normals_among(Halves x)
{
    return (Unsigned)(x & MAGNITUDE) - SMALLEST_NORMAL < INFINITE - SMALLEST_NORMAL;
}

INLINE Halves exponents(Halves x)
{
    return (x & MAGNITUDE) >> 10;
}

/* The normal numbers that are in `kept`, and zero for the others. */
INLINE void widen(Singles *singles, Halves x, Halves kept)
{
    Halves upper = ((x & SIGN) | (((x & MAGNITUDE) >> 3) + ((127 - BIAS) << 7))) & kept;
    Unsigned lower = (Unsigned)(x & kept) << 13;
    *singles = (Singles)(__builtin_convertvector((Unsigned)upper, Words) << 16 |
                         __builtin_convertvector(lower, Words));
}

/* Returns the lanes of `*sums` that are right. They are normal numbers, rounded to nearest. */
INLINE Halves fuse(Halves a, Halves x, Halves y, Halves *sums, Halves *inexact)
{
    Halves has_addend = normals_among(a), has_product = normals_among(x) & normals_among(y);
    Halves gap = exponents(x) + exponents(y) - BIAS - exponents(a);
    Halves taken = (has_addend | zeros_among(a)) & (normals_among(x) | zeros_among(x)) &
                   (normals_among(y) | zeros_among(y)) &
                   (((Unsigned)(gap + WIDEST_GAP) <= 2 * WIDEST_GAP) | ~(has_addend & has_product));
    Singles addend, first, second;
    widen(&addend, a, has_addend & taken);
    widen(&first, x, has_product);
    widen(&second, y, has_product);
    DoubleBits exact = (DoubleBits)(__builtin_convertvector(addend, Doubles) +
                                    __builtin_convertvector(first * second, Doubles));

    /* The sign, exponent and 4 bits of fraction; the next 16 bits; and whether any other is set. */
    Words upper = __builtin_convertvector(exact >> 32, Words), lower = __builtin_convertvector(exact, Words);
    Halves top = __builtin_convertvector(upper >> 16, Halves);
    Unsigned next = __builtin_convertvector(upper, Unsigned);
    Halves sticky = __builtin_convertvector(lower >> 16 | lower, Halves) != 0;

    Halves biased = (top & MAGNITUDE) - ((1023 - BIAS) << 4);
    Unsigned kept = (Unsigned)biased << 6 | next >> 10, rest = (next & 0x3ff) | (Unsigned)(sticky & 1);
    Unsigned rounded = kept + ((rest + 0x1ff + (kept & 1)) >> 10);
    *sums = (top & SIGN) | (Halves)rounded;
    *inexact = rest != 0;
    return taken & ((Unsigned)(biased - (1 << 4)) < 2 * BIAS << 4) & (rounded != INFINITE);
}

void fp_half_mul_add_lanes(uint16_t result[FP_HALF_LANES], const uint16_t addend[FP_HALF_LANES],
                           const uint16_t x[FP_HALF_LANES], const uint16_t y[FP_HALF_LANES], unsigned count,
                           unsigned mac_flags, FpEnv *env)
{
    Halves left = (Halves){0, 1, 2, 3, 4, 5, 6, 7} < (int16_t)count, sums = {0}, inexact;
    if (!env->hook && !env->injected_faults && env->rounding == FP_TO_NEAREST &&
        !(mac_flags & FP_MAC_CHAINED)) {
        int16_t addend_sign = mac_flags & FP_MAC_NEGATE_ADDEND ? SIGN : 0;
        int16_t product_sign = mac_flags & FP_MAC_NEGATE_PRODUCT ? SIGN : 0;
        Halves done =
            left & fuse(load(addend) ^ addend_sign, load(x) ^ product_sign, load(y), &sums, &inexact);
        env->flags |= is_empty(inexact & done) ? 0 : FP_INEXACT;
        sums &= done;
        left &= ~done;
    }
    memcpy(result, &sums, sizeof sums);
    if (is_empty(left))
        return;
    for (unsigned i = 0; i < count; i++) {
        if (left[i]) {
            env->lane = i;
            result[i] = (uint16_t)fp_mul_add(FP_HALF, addend[i], x[i], y[i], mac_flags, env);
        }
    }
}
