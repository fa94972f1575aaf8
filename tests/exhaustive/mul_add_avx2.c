/* 10^9 triples of halves through multiply-accumulate: the reference and the host kernels against 128-bit
 * fixed point, which holds every product and sum exactly. For infinities and NaNs the reference decides. */
#include "fp/half_lanes.h"
#include "tests/exhaustive/exhaustive.h"

enum { TRIPLES = 1000000000, SIGN = 0x8000, INFINITE = 0x7c00 };

/* In units of 2^-24. Products and sums are in units of 2^-48. */
INLINE int64_t fixed_value(unsigned half, const FpEnv *env)
{
    unsigned field = half >> 10 & 31, fraction = half & 0x3ff;
    int64_t magnitude = field ? (int64_t)(0x400 + fraction) << (field - 1) : env->flush_half ? 0 : fraction;
    int64_t negative = -(int64_t)(half >> 15);
    return (magnitude ^ negative) - negative;
}

INLINE unsigned round_fixed(int128 value, unsigned sign_of_zero, FpEnv *env)
{
    if (!value)
        return sign_of_zero;
    int128 negative = value >> 127;
    unsigned sign = negative & SIGN;
    uint128 magnitude = (value ^ negative) - negative;
    int unit = highest_bit(magnitude >> 34) + 24;
    bool tiny = unit < 24;
    if (tiny && env->flush_half) {
        env->flags |= FP_UNDERFLOW;
        return sign;
    }
    unit += tiny;
    unsigned half = ((unit - 24) << 10) + (unsigned)(magnitude >> unit);
    uint128 rest = magnitude & (((uint128)1 << unit) - 1);
    bool nearest = env->rounding == FP_TO_NEAREST;
    bool outwards = env->rounding == (sign ? FP_TO_MINUS_INFINITY : FP_TO_PLUS_INFINITY);
    half += nearest ? rest + (half & 1) > (uint128)1 << (unit - 1) : outwards && rest;
    env->flags |= (rest != 0) * (FP_INEXACT + tiny * FP_UNDERFLOW);
    if (half < INFINITE)
        return sign | half;
    env->flags |= FP_OVERFLOW | FP_INEXACT;
    return sign | (nearest || outwards ? INFINITE : INFINITE - 1);
}

INLINE unsigned exact_mul_add(unsigned addend, unsigned x, unsigned y, unsigned mac_flags, FpEnv *env)
{
    int128 product = (int128)fixed_value(x, env) * fixed_value(y, env);
    unsigned product_sign = (x ^ y) & SIGN, flip = mac_flags & FP_MAC_NEGATE_PRODUCT ? SIGN : 0;
    if (mac_flags & FP_MAC_CHAINED) {
        unsigned rounded = round_fixed(product, product_sign, env);
        if ((rounded & ~SIGN) == INFINITE)
            return rounded ^ flip;
        product = (int128)fixed_value(rounded, env) * (1 << 24);
    }
    addend ^= mac_flags & FP_MAC_NEGATE_ADDEND ? SIGN : 0;
    product_sign ^= flip;
    unsigned sign_of_zero =
        env->rounding == FP_TO_MINUS_INFINITY ? (addend & SIGN) | product_sign : addend & product_sign;
    return round_fixed((int128)fixed_value(addend, env) * (1 << 24) + (flip ? -product : product),
                       sign_of_zero, env);
}

typedef enum Aim {
    ANYWHERE,
    CANCELLATION,
    TIED_PRODUCT,
    HALF_ULP_PRODUCT,
    TIED_SUM,
    UNDERFLOW,
    NOT_FINITE,
    AIMS
} Aim;

static __m128i random_halves(uint64_t *seed)
{
    uint64_t low = fp_random(seed);
    return _mm_set_epi64x(fp_random(seed), low);
}

static __m128i masked(__m128i x, unsigned keep, unsigned set)
{
    return (x & _mm_set1_epi16(keep)) | _mm_set1_epi16(set);
}

static __m256 widen(__m128i x)
{
    return _mm256_cvtph_ps(x);
}

/* Narrows, then moves at most one step either way. */
static __m128i narrow_roughly(__m256 x, uint64_t *seed)
{
    __m128i r = random_halves(seed);
    return _mm_add_epi16(fp_host_narrow(8, x),
                         _mm_sub_epi16(masked(r, 1, 0), masked(_mm_srli_epi16(r, 1), 1, 0)));
}

/* Infinities and NaNs lose the top bit of their exponent. */
static void store_finite(uint16_t halves[8], __m128i x)
{
    __m128i special = _mm_cmpeq_epi16(masked(x, INFINITE, 0), _mm_set1_epi16(INFINITE));
    _mm_store_si128((__m128i *)halves, x ^ masked(special, 0x4000, 0));
}

/* Turns about `sixteenths` of the lanes into zeros, infinities and NaNs. */
static void sprinkle(uint16_t halves[8], unsigned sixteenths, uint64_t *seed)
{
    uint64_t r = fp_random(seed);
    for (unsigned lane = 0; lane < 8; lane++, r >>= 8)
        if (bits(r, 3, 0) < sixteenths)
            halves[lane] = bit(r, 4) ? halves[lane] | INFINITE : (halves[lane] & SIGN) | bit(r, 5) * INFINITE;
}

static void aim_batch(Batch *batch, Aim aim, unsigned mac_flags, uint64_t *seed)
{
    __m128i addend = random_halves(seed), x = random_halves(seed), y = random_halves(seed);
    if (aim == CANCELLATION) {
        x = masked(x, 0xbfff, 0);
        addend = narrow_roughly(-widen(x) * widen(y), seed);
    } else if (aim == TIED_PRODUCT) { /* about twelve bits long, with an addend far below it */
        x = masked(x, 0x8fe0, 0x4020);
        y = masked(y, 0x8fe0, 0x3020);
        addend = masked(addend, 0x8007, 0);
    } else if (aim == HALF_ULP_PRODUCT) {
        x = masked(x, 0x9fff, 0x2000);
        y = narrow_roughly(widen(masked(addend, INFINITE, 0)) * 0x1p-11f / widen(x), seed);
    } else if (aim == TIED_SUM) { /* the addend makes up the distance to the product's nearest tie */
        x = masked(x, 0xbfff, 0);
        __m256 product = widen(x) * widen(y);
        __m256 tie = (__m256)(((__m256i)product & _mm256_set1_epi32(~0x1fff)) | _mm256_set1_epi32(0x1000));
        addend = narrow_roughly(tie - product, seed);
    } else if (aim == UNDERFLOW) {
        x = masked(x, 0x9fff, 0);
        y = masked(y, 0xbfff, 0);
        addend = masked(addend, 0x87ff, 0);
    }
    /* Undo the negations to come. */
    store_finite(batch->operands[0], fp_host_negate_if(FP_HALF, addend, mac_flags & FP_MAC_NEGATE_ADDEND));
    store_finite(batch->operands[1], fp_host_negate_if(FP_HALF, x, mac_flags & FP_MAC_NEGATE_PRODUCT));
    store_finite(batch->operands[2], y);
    for (unsigned position = 0; position < 3 && aim == NOT_FINITE; position++)
        sprinkle(batch->operands[position], fp_random(seed) % 8, seed);
}

/* The portable path takes the whole vector, so its flags are those of all eight lanes together. */
static void check_portable_lanes(FpCall call, FpEnv modes, const Batch *batch)
{
    uint16_t got[FP_HALF_LANES];
    FpEnv env = modes;
    fp_half_mul_add_lanes(got, batch->operands[0], batch->operands[1], batch->operands[2], FP_HALF_LANES,
                          call.mac_flags, &env);
    unsigned flags = 0;
    for (unsigned lane = 0; lane < FP_HALF_LANES; lane++)
        flags |= batch->flags[lane];
    for (unsigned lane = 0; lane < FP_HALF_LANES; lane++)
        if (got[lane] != batch->want[lane] || env.flags != flags)
            fail_lane("the portable path", call, modes, batch, lane, (FpOutcome){got[lane], env.flags},
                      (FpOutcome){batch->want[lane], flags});
}

INLINE uint64_t check_triples(unsigned chained, unsigned interval)
{
    uint64_t seed = 1, count = 0;
    for (; count < TRIPLES / interval; count += 8) {
        /* The modes change seldom, which spares the host's branch predictor. */
        uint64_t run = count >> 9, r = fp_random(&run);
        FpEnv modes = {.rounding = bit(r, 2) ? FP_TO_NEAREST : r & 3,
                       .flush_half = !bits(r, 6, 5),
                       .default_nan = bit(r, 3)};
        FpCall call = {FP_OP_MUL_ADD,  FP_HALF, FP_HALF,
                       modes.rounding, 3,       .mac_flags = (r >> 8 & 6) | chained};
        Batch batch;
        aim_batch(&batch, (r >> 16) % AIMS, call.mac_flags, &seed);
        for (unsigned lane = 0; lane < 8; lane++) {
            unsigned addend = batch.operands[0][lane], x = batch.operands[1][lane],
                     y = batch.operands[2][lane];
            FpEnv exact = modes, reference = modes;
            uint64_t got = fp_mul_add(FP_HALF, addend, x, y, call.mac_flags, &reference);
            bool finite = ~addend & INFINITE && ~x & INFINITE && ~y & INFINITE;
            batch.want[lane] = finite ? exact_mul_add(addend, x, y, call.mac_flags, &exact) : got;
            batch.flags[lane] = finite ? exact.flags : reference.flags;
            if (got != batch.want[lane] || reference.flags != batch.flags[lane])
                fail_lane("the reference", call, modes, &batch, lane, (FpOutcome){got, reference.flags},
                          (FpOutcome){batch.want[lane], exact.flags});
        }
        check_kernels(call, modes, &batch, count / 8);
        check_portable_lanes(call, modes, &batch);
    }
    return count;
}

static uint64_t fused(unsigned interval)
{
    return check_triples(0, interval);
}

static uint64_t chained(unsigned interval)
{
    return check_triples(FP_MAC_CHAINED, interval);
}

ANY_X86 int main(int argc, char **argv)
{
    static const Part parts[] = {{"fused", fused}, {"chained", chained}};
    return run_part(parts, COUNT(parts), argc, argv);
}
