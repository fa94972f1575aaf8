/* A shorter way through the commonest scalar half-precision arithmetic, for a half that is kept in a 32-bit
 * word, as in an S register. A function here returns false, having changed nothing, for any other case.
 *
 * Scalar code mostly waits for its previous result. A host forwards a stored word to a general register
 * far sooner than to a vector register, and shifts narrow a value that is in range sooner than F16C does. */
#pragma once

#include "fp/host/half.h"

/* This keeps the compiler from loading the word straight into a vector register. */
INLINE __m128i fp_host_from_word(uint32_t word)
{
    __asm__("" : "+r"(word));
    return _mm_cvtsi32_si128(word);
}

INLINE bool fp_host_narrow_to_word(__m128 x, bool fused, uint32_t *result)
{
    const uint32_t rebias = (uint32_t)(fp_bias(FP_SINGLE) - fp_bias(FP_HALF)) << 23;
    uint32_t single = ((__v4su)x)[0];
    uint32_t rounded = single - rebias + (fused ? FP_HOST_TIE : FP_HOST_TIE - 1 + bit(single, 13));
    if (UNLIKELY(!fp_host_is_in_range(single)) || UNLIKELY(fused && (rounded & 0x1fff) == 0)) /* a tie */
        return false;
    /* The shift leaves the sign in bit 18, and it belongs in bit 15. */
    *result = rounded >> 13 ^ ((uint32_t)((int32_t)single >> 31) & (1 << 18 | 1 << 15));
    return true;
}

INLINE bool fp_host_word_arithmetic(FpHostOp op, uint32_t x, uint32_t y, uint32_t *result, const FpEnv *env)
{
    if (UNLIKELY(!fp_host_modes_are_usual(env, FP_HOST_FZ16)))
        return false;
    __m128 value =
        fp_host_single_op(op, true, _mm_cvtph_ps(fp_host_from_word(x)), _mm_cvtph_ps(fp_host_from_word(y)));
    return fp_host_narrow_to_word(value, false, result);
}

INLINE bool fp_host_word_mul_add(uint32_t addend, uint32_t x, uint32_t y, unsigned mac_flags,
                                 uint32_t *result, const FpEnv *env)
{
    __m128 sum;
    return LIKELY(fp_host_modes_are_usual(env, FP_HOST_FZ16)) &&
           fp_host_scalar_half_sum(fp_host_from_word(addend), fp_host_from_word(x), _mm_cvtsi32_si128(y),
                                   mac_flags, &sum) &&
           fp_host_narrow_to_word(sum, !(mac_flags & FP_MAC_CHAINED), result);
}
