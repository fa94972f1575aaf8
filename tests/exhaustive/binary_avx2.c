/* Every pair of halves through each binary host kernel, against the reference, in each mode that matters. */
#include "tests/exhaustive/exhaustive.h"

INLINE void ask_reference(FpCall call, FpEnv modes, Batch *batch)
{
    uint64_t flags = 0;
    __m128i want = _mm_setzero_si128();
    for (unsigned lane = 0; lane < 8; lane++) {
        uint64_t x = batch->operands[0][lane], y = batch->operands[1][lane], result;
        FpEnv env = modes;
        switch (call.operation) {
        case FP_OP_ADD: result = fp_add(FP_HALF, x, y, &env); break;
        case FP_OP_SUB: result = fp_sub(FP_HALF, x, y, &env); break;
        case FP_OP_MUL: result = fp_mul(FP_HALF, x, y, &env); break;
        case FP_OP_DIV: result = fp_div(FP_HALF, x, y, &env); break;
        case FP_OP_COMPARE: result = fp_compare(FP_HALF, x, y, call.signals, &env); break;
        default: result = fp_extremum(FP_HALF, x, y, call.which, &env); break;
        }
        want = _mm_alignr_epi8(_mm_cvtsi32_si128((int)result), want, 2);
        flags |= (uint64_t)env.flags << 8 * lane;
    }
    _mm_store_si128((__m128i *)batch->want, want);
    _mm_store_si128((__m128i *)batch->flags, _mm_cvtsi64_si128((int64_t)flags));
}

INLINE __m128i vector_of(const uint16_t halves[8])
{
    return _mm_load_si128((const __m128i *)halves);
}

INLINE void negate_halves(uint16_t halves[8])
{
    _mm_store_si128((__m128i *)halves, fp_host_negate_if(FP_HALF, vector_of(halves), true));
}

/* Whether a magnitude is from `lowest` to `highest`. */
INLINE bool any_between(const uint16_t halves[8], uint16_t lowest, uint16_t highest)
{
    __v8hu magnitudes = (__v8hu)vector_of(halves) & 0x7fff;
    return _mm_movemask_epi8((__m128i)(magnitudes - lowest <= (uint16_t)(highest - lowest)));
}

INLINE bool involves(const Batch *batch, uint16_t lowest, uint16_t highest)
{
    return any_between(batch->operands[0], lowest, highest) ||
           any_between(batch->operands[1], lowest, highest) || any_between(batch->want, lowest, highest);
}

/* Negating x, and in a sum y too, negates the result. */
INLINE Batch mirrored(FpCall call, Batch batch)
{
    negate_halves(batch.operands[0]);
    if (call.operation <= FP_OP_SUB)
        negate_halves(batch.operands[1]);
    negate_halves(batch.want);
    return batch;
}

/* From results rounded towards zero, those rounded up or down: an inexact one that points that way becomes
 * the next number out. */
INLINE Batch directed(Batch batch, FpRounding rounding)
{
    __v8hu want = (__v8hu)vector_of(batch.want),
           flags = (__v8hu)_mm_cvtepu8_epi16(_mm_loadu_si64(batch.flags));
    __v8hu outwards =
        (__v8hu)((flags & FP_INEXACT) != 0) & (want >> 15 ^ (uint16_t)(rounding == FP_TO_PLUS_INFINITY));
    want += outwards;
    flags |= (__v8hu)((want & 0x7fff) == 0x7c00) & -outwards & FP_OVERFLOW;
    _mm_store_si128((__m128i *)batch.want, (__m128i)want);
    _mm_store_si128((__m128i *)batch.flags, _mm_packus_epi16((__m128i)flags, (__m128i)flags));
    return batch;
}

/* Checks a batch and its mirror image in every rounding that bears on them. The reference would take most of
 * the time, so it is asked twice and the other six answers follow from those, unless NaNs or zero sums upset
 * the symmetry. Returns the batch as rounded to nearest. */
INLINE Batch check_roundings(FpCall call, FpEnv env, Batch nearest, unsigned turn)
{
    ask_reference(call, env, &nearest);
    bool rounds = call.operation <= FP_OP_DIV;
    bool symmetric = rounds && !involves(&nearest, 0x7c01, 0x7fff) &&
                     !(call.operation <= FP_OP_SUB && any_between(nearest.want, 0, 0));
    Batch truncated = nearest;
    env.rounding = FP_TO_ZERO;
    if (symmetric)
        ask_reference(call, env, &truncated);
    for (unsigned variant = 0; variant < (rounds ? 8 : 2); variant++) {
        env.rounding = variant / 2;
        Batch batch = env.rounding == FP_TO_NEAREST ? nearest : truncated;
        if (variant & 1)
            batch = mirrored(call, batch);
        if (!symmetric && variant)
            ask_reference(call, env, &batch);
        else if (env.rounding == FP_TO_PLUS_INFINITY || env.rounding == FP_TO_MINUS_INFINITY)
            batch = directed(batch, env.rounding);
        check_kernels(call, env, &batch, turn);
    }
    return nearest;
}

INLINE uint64_t all_pairs(FpOperation operation, FpExtremum which, unsigned interval)
{
    FpCall call = {operation, FP_HALF, FP_HALF, .operand_count = 2, .which = which};
    uint64_t count = 0;
    for (uint32_t x = 0; x < 0x8000; x += interval) {
        for (uint32_t y = 0; y < 0x10000; y += 8, count += 2 * 8) {
            Batch batch = {0};
            _mm_store_si128((__m128i *)batch.operands[0], _mm_set1_epi16((short)x));
            _mm_store_si128((__m128i *)batch.operands[1],
                            (__m128i)((__v8hu){0, 1, 2, 3, 4, 5, 6, 7} + (uint16_t)y));
            /* Bit 0 of a mode is FZ16, which matters only to what is tiny. Bit 1 is DN and whether a
             * comparison signals, which matter only to NaNs. */
            for (unsigned mode = 0, that_matter = 0; mode < 4; mode++) {
                if (mode & ~that_matter)
                    continue;
                call.signals = bit(mode, 1);
                FpEnv env = {.flush_half = bit(mode, 0), .default_nan = bit(mode, 1)};
                batch = check_roundings(call, env, batch, x + y / 8);
                if (operation == FP_OP_COMPARE) /* its result is no half */
                    _mm_store_si128((__m128i *)batch.want, vector_of(batch.operands[0]));
                that_matter |= involves(&batch, 0, 0x0400) | involves(&batch, 0x7c01, 0x7fff) << 1;
            }
        }
    }
    return count;
}

static uint64_t add(unsigned interval)
{
    return all_pairs(FP_OP_ADD, 0, interval);
}

static uint64_t subtract(unsigned interval)
{
    return all_pairs(FP_OP_SUB, 0, interval);
}

static uint64_t multiply(unsigned interval)
{
    return all_pairs(FP_OP_MUL, 0, interval);
}

static uint64_t divide(unsigned interval)
{
    return all_pairs(FP_OP_DIV, 0, interval);
}

static uint64_t minimum(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MIN, interval);
}

static uint64_t maximum(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MAX, interval);
}

static uint64_t minimum_number(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MIN_NUMBER, interval);
}

static uint64_t maximum_number(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MAX_NUMBER, interval);
}

static uint64_t compare(unsigned interval)
{
    return all_pairs(FP_OP_COMPARE, 0, interval);
}

ANY_X86 int main(int argc, char **argv)
{
    static const Part parts[] = {
        {"add", add},        {"sub", subtract}, {"mul", multiply},         {"div", divide},
        {"min", minimum},    {"max", maximum},  {"minnm", minimum_number}, {"maxnm", maximum_number},
        {"compare", compare}};
    return run_part(parts, COUNT(parts), argc, argv);
}
