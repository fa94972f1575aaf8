/* The usual case of half-precision arithmetic, carried out on eight single-precision lanes. A function here
 * returns false, having changed nothing, for any other case.
 *
 * A product of halves is exact in single precision. A sum, quotient or root is not, but 24 bits are enough
 * for a second rounding to 11 to do no harm. Only a fused sum can be rounded onto a tie that it is not on. */
#pragma once

#include "fp/host/lanes.h"

INLINE __m256 fp_host_widen(unsigned lanes, __m128i x)
{
    return lanes == 8 ? _mm256_cvtph_ps(x) : _mm256_zextps128_ps256(_mm_cvtph_ps(x));
}

INLINE __m128i fp_host_narrow(unsigned lanes, __m256 x)
{
    return lanes == 8 ? _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT)
                      : _mm_cvtps_ph(_mm256_castps256_ps128(x), _MM_FROUND_TO_NEAREST_INT);
}

/* Narrowing clears all above four lanes. */
INLINE bool fp_host_deliver_halves(unsigned lanes, __m256 x, __m128i *result)
{
    return fp_host_deliver(FP_HALF, lanes < 4 ? lanes : 8, fp_host_narrow(lanes, x), result);
}

INLINE bool fp_host_deliver_half(__m128 x, __m128i *result)
{
    return fp_host_deliver(FP_HALF, 1, _mm_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT), result);
}

/* The upper 16 bits of the singles that are within the normal range of halves and cannot overflow it, and the
 * lower 13 of a single that lies midway between two halves. */
enum { FP_HOST_LOWEST_SAFE = 0x3880, FP_HOST_HIGHEST_SAFE = 0x477e, FP_HOST_TIE = 0x1000 };

/* Marks the values that may need more than fp_host_narrow, given that Inexact is set: those outside the safe
 * range, except zero. */
INLINE __m256i fp_host_out_of_range(__m256 x)
{
    const uint32_t lowest = FP_HOST_LOWEST_SAFE << 16, highest = FP_HOST_HIGHEST_SAFE << 16 | 0xffff;
    __m256i magnitude = (__m256i)x & fp_host_splat256(0x7fffffff);
    __m256i moved = _mm256_add_epi32(magnitude, fp_host_splat256(0x80000000 - lowest));
    return _mm256_sign_epi32(_mm256_cmpgt_epi32(moved, fp_host_splat256(0x80000000 + highest - lowest)),
                             magnitude);
}

/* The same for a fused sum, with its ties. The upper 16 bits of a lane show the range and the lower 16 a tie,
 * so one 16-bit range check finds both. */
INLINE __m256i fp_host_out_of_range_or_tied(__m256 x)
{
    const uint32_t lowest = FP_HOST_LOWEST_SAFE + 1, highest = FP_HOST_HIGHEST_SAFE, tie = FP_HOST_TIE;
    __m256i fields = (__m256i)x & fp_host_splat256(0x7fff1fff);
    __m256i moved = _mm256_add_epi16(fields, fp_host_splat256((0x8000 - lowest) << 16 | (0x7fff - tie)));
    __m256i outside = _mm256_cmpgt_epi16(moved, fp_host_splat256((0x8000 + highest - lowest) << 16 | 0x7ffe));
    return _mm256_sign_epi16(outside, fields);
}

INLINE bool fp_host_none_marked(unsigned lanes, __m256i marks)
{
    return !((unsigned)_mm256_movemask_epi8(marks) & ones(4 * lanes));
}

/* Whether one value would go unmarked. It takes half the instructions. */
INLINE bool fp_host_is_routine(__m128 x, bool fused)
{
    const uint32_t lowest = (uint32_t)(FP_HOST_LOWEST_SAFE + 1) << 17,
                   highest = (uint32_t)FP_HOST_HIGHEST_SAFE << 17;
    uint32_t pattern = ((__v4su)x)[0];
    if (UNLIKELY(2 * pattern - lowest >= highest - lowest))
        return 2 * pattern == 0;
    return LIKELY(!fused || (pattern & 0x1fff) != FP_HOST_TIE);
}

/* Narrows values that round as the exact ones do. */
INLINE bool fp_host_finish_halves(unsigned lanes, __m256 x, __m128i *result)
{
    if (lanes == 1)
        return fp_host_is_routine(_mm256_castps256_ps128(x), false) && fp_host_deliver_halves(1, x, result);
    return LIKELY(fp_host_none_marked(lanes, fp_host_out_of_range(x))) &&
           fp_host_deliver_halves(lanes, x, result);
}

/* Whether the modes are usual, or would be but for FZ16, which this applies. */
INLINE bool fp_host_read_halves(__m128i *addend, __m128i *x, __m128i *y, const FpEnv *env)
{
    if (LIKELY(fp_host_modes_are_usual(env, FP_HOST_FZ16)))
        return true;
    if (!fp_host_modes_are_usual(env, 0))
        return false;
    *addend = fp_host_flush_halves(*addend);
    *x = fp_host_flush_halves(*x);
    *y = fp_host_flush_halves(*y);
    return true;
}

/* A second look at results that are out of range, for the sake of masks of -infinity and the tails of
 * exponentials. An infinite operand accounts for an infinite result. A tiny sum is exact, and any other
 * tiny result has nothing more to raise once Underflow is set. */
INLINE bool fp_host_extremes_are_harmless(FpHostOp op, unsigned lanes, __m128i x, __m128i y, __m256 value,
                                          const FpEnv *env)
{
    __m128i larger = _mm_max_epi16(fp_host_abs(FP_HALF, x), fp_host_abs(FP_HALF, y));
    __m128i limit =
        _mm_min_epi16(_mm_max_epi16(larger, fp_host_splat(FP_HALF, 0x7bff)), fp_host_splat(FP_HALF, 0x7c00));
    if (fp_host_any(FP_HALF, lanes,
                    _mm_cmpgt_epi16(fp_host_abs(FP_HALF, fp_host_narrow(lanes, value)), limit)))
        return false;
    if (!env->flush_half && (fp_host_is_sum(op) || env->flags & FP_UNDERFLOW))
        return true;
    /* The top bit of the exponent tells the large from the tiny. */
    return !fp_host_any256(lanes, fp_host_out_of_range(value) & ~_mm256_slli_epi32((__m256i)value, 1));
}

INLINE bool fp_host_half_arithmetic(FpHostOp op, unsigned lanes, __m128i x, __m128i y, __m128i *result,
                                    const FpEnv *env)
{
    if (!fp_host_read_halves(&(__m128i){0}, &x, &y, env))
        return false;
    if (lanes == 1) {
        __m128 value = fp_host_single_op(op, true, _mm_cvtph_ps(x), _mm_cvtph_ps(y));
        return fp_host_is_routine(value, false) && fp_host_deliver_half(value, result);
    }
    __m256 a = fp_host_widen(lanes, x), b = fp_host_widen(lanes, y);
    __m256 value = op == FP_HOST_ADD    ? _mm256_add_ps(a, b)
                   : op == FP_HOST_SUB  ? _mm256_sub_ps(a, b)
                   : op == FP_HOST_DIV  ? _mm256_div_ps(a, b)
                   : op == FP_HOST_SQRT ? _mm256_sqrt_ps(a)
                                        : _mm256_mul_ps(a, b);
    return (LIKELY(fp_host_none_marked(lanes, fp_host_out_of_range(value))) ||
            fp_host_extremes_are_harmless(op, lanes, x, y, value, env)) &&
           fp_host_deliver_halves(lanes, value, result);
}

/* Rounds a single that is zero or in the safe range to the precision of a half. Narrowing and widening would
 * take three times as long, and a recursive filter waits for this. */
INLINE __m128 fp_host_round_as_half(__m128 x)
{
    __m128i odd = _mm_srli_epi32(_mm_slli_epi32((__m128i)x, 18), 31);
    __m128i raised = _mm_add_epi32(fp_host_add_integer(FP_SINGLE, (__m128i)x, FP_HOST_TIE - 1), odd);
    return (__m128)(raised & fp_host_splat(FP_SINGLE, ~0x1fffu));
}

INLINE bool fp_host_scalar_half_mul_add(__m128 addend, __m128 x, __m128 y, unsigned mac_flags,
                                        __m128i *result)
{
    if (!(mac_flags & FP_MAC_CHAINED)) {
        __m128 sum = fp_host_single_fma(true, addend, x, y, mac_flags);
        return fp_host_is_routine(sum, true) && fp_host_deliver_half(sum, result);
    }
    __m128 product = _mm_mul_ss(x, y), rounded = fp_host_round_as_half(product);
    addend = (__m128)fp_host_negate_if(FP_SINGLE, (__m128i)addend, mac_flags & FP_MAC_NEGATE_ADDEND);
    __m128 sum =
        mac_flags & FP_MAC_NEGATE_PRODUCT ? _mm_sub_ss(addend, rounded) : _mm_add_ss(addend, rounded);
    return fp_host_is_routine(product, false) && fp_host_is_routine(sum, false) &&
           fp_host_deliver_half(sum, result);
}

/* A second look at marked sums, for the sake of an accumulator that has become infinite or a NaN. Adding a
 * finite product leaves it as it is, unless it is a NaN that Arm would replace. */
INLINE bool fp_host_addends_absorb(unsigned lanes, __m128i addend, __m256 product, __m256i marks,
                                   const FpEnv *env)
{
    __m128i settled = env->default_nan ? fp_host_splat(FP_HALF, fp_default_nan(FP_HALF))
                                       : _mm_or_si128(addend, fp_host_splat(FP_HALF, fp_quiet_bit(FP_HALF)));
    __m128i replaced = fp_host_is_nan(FP_HALF, addend) & ~_mm_cmpeq_epi16(addend, settled);
    __m256 wide = fp_host_widen(lanes, addend), nan_unless_finite = _mm256_sub_ps(product, product);
    __m256i finite = (__m256i)_mm256_cmp_ps(wide, wide * 0, _CMP_ORD_Q);
    return !fp_host_any(FP_HALF, lanes, replaced) &&
           fp_host_none_marked(lanes, (marks & finite) | (__m256i)nan_unless_finite);
}

INLINE bool fp_host_half_mul_add(unsigned lanes, __m128i addend, __m128i x, __m128i y, unsigned mac_flags,
                                 __m128i *result, const FpEnv *env)
{
    if (!fp_host_read_halves(&addend, &x, &y, env))
        return false;
    if (lanes == 1)
        return fp_host_scalar_half_mul_add(_mm_cvtph_ps(addend), _mm_cvtph_ps(x), _mm_cvtph_ps(y), mac_flags,
                                           result);
    addend = fp_host_negate_if(FP_HALF, addend, mac_flags & FP_MAC_NEGATE_ADDEND);
    __m256 a = fp_host_widen(lanes, addend), b = fp_host_widen(lanes, x), c = fp_host_widen(lanes, y);
    __m256 product = b * c, sum;
    __m256i marks;
    if (mac_flags & FP_MAC_CHAINED) {
        if (UNLIKELY(!fp_host_none_marked(lanes, fp_host_out_of_range(product))))
            return false;
        product = fp_host_widen(lanes, fp_host_narrow(lanes, product));
        sum = mac_flags & FP_MAC_NEGATE_PRODUCT ? _mm256_sub_ps(a, product) : _mm256_add_ps(a, product);
        marks = fp_host_out_of_range(sum);
    } else {
        sum = mac_flags & FP_MAC_NEGATE_PRODUCT ? _mm256_fnmadd_ps(b, c, a) : _mm256_fmadd_ps(b, c, a);
        marks = fp_host_out_of_range_or_tied(sum);
    }
    return (LIKELY(fp_host_none_marked(lanes, marks)) ||
            fp_host_addends_absorb(lanes, addend, product, marks, env)) &&
           fp_host_deliver_halves(lanes, sum, result);
}
