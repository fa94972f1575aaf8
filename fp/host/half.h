/* The usual case of half-precision arithmetic, carried out on eight single-precision lanes. A function here
 * returns false, having changed nothing, for any other case.
 *
 * A product of halves is exact in single precision. A sum, quotient or root is not, but 24 bits are enough
 * for a second rounding to 11 to do no harm. Only a fused sum can be rounded onto a tie that it is not on. */
#pragma once

#include "fp/host/classify.h"
#include "fp/host/general.h"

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

/* One value takes half the instructions in a general register. Zero is not in range here. */
INLINE bool fp_host_is_in_range(uint32_t single)
{
    const uint32_t lowest = (uint32_t)(FP_HOST_LOWEST_SAFE + 1) << 17,
                   highest = (uint32_t)FP_HOST_HIGHEST_SAFE << 17;
    return 2 * single - lowest < highest - lowest;
}

/* Whether one value would go unmarked. */
INLINE bool fp_host_is_routine(__m128 x, bool fused)
{
    uint32_t single = ((__v4su)x)[0];
    if (UNLIKELY(!fp_host_is_in_range(single)))
        return 2 * single == 0;
    return LIKELY(!fused || (single & 0x1fff) != FP_HOST_TIE);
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

/* A stencil checks a vector with marked lanes more closely, since masks, overflow and the tails of
 * exponentials mark one vector after another. This gives the lanes that are still in doubt: an infinity or a
 * NaN comes from an operand, and what is large or tiny has nothing to raise once its flag is set. A tiny sum
 * is exact. */
INLINE __m256i fp_host_may_raise(__m256 x, bool is_sum, const FpEnv *env)
{
    const uint32_t lowest = FP_HOST_LOWEST_SAFE << 16, highest = FP_HOST_HIGHEST_SAFE << 16 | 0xffff;
    const uint32_t to_negative = 0x80000000 - fp_infinity(FP_SINGLE, false);
    __m256i magnitude = (__m256i)x & fp_host_splat256(0x7fffffff), marks = _mm256_setzero_si256();
    if (env->flush_half || !(is_sum || env->flags & FP_UNDERFLOW))
        marks = _mm256_sign_epi32(_mm256_cmpgt_epi32(fp_host_splat256(lowest + 1), magnitude), magnitude);
    if (!(env->flags & FP_OVERFLOW))
        marks |= _mm256_cmpgt_epi32(_mm256_add_epi32(magnitude, fp_host_splat256(to_negative)),
                                    fp_host_splat256(highest + to_negative));
    return marks;
}

/* Marks ties, among subnormals too: adding the smallest normal number moves their last place to the usual
 * bit. */
INLINE __m256i fp_host_tied(__m256 x)
{
    __m256i magnitude = (__m256i)x & fp_host_splat256(0x7fffffff),
            smallest = fp_host_splat256(FP_HOST_LOWEST_SAFE << 16);
    __m256 moved =
        (__m256)magnitude +
        _mm256_and_ps(_mm256_cmp_ps((__m256)magnitude, (__m256)smallest, _CMP_LT_OQ), (__m256)smallest);
    return _mm256_cmpeq_epi32((__m256i)moved & fp_host_splat256(0x1fff), fp_host_splat256(FP_HOST_TIE));
}

INLINE bool fp_host_finish_marked(FpHostOp op, unsigned lanes, __m128i x, __m128i y, __m256 value,
                                  __m128i *result, const FpEnv *env)
{
    if (!FP_HOST_SHORTCUTS ||
        !fp_host_none_marked(lanes, fp_host_may_raise(value, fp_host_is_sum(op), env)) ||
        (op == FP_HOST_DIV && fp_host_any(FP_HALF, lanes, fp_host_is_zero(FP_HALF, y))))
        return false;
    __m128i halves = fp_host_narrow(lanes, value), nans = fp_host_is_nan(FP_HALF, halves);
    return (!fp_host_any(FP_HALF, lanes, nans) ||
            fp_host_choose_quiet_nans(FP_HALF, lanes, &halves, nans, x, x, y, env)) &&
           fp_host_deliver(FP_HALF, lanes, halves, result);
}

INLINE bool fp_host_finish_marked_fused(unsigned lanes, __m128i addend, __m128i x, __m128i y, __m256 sum,
                                        __m128i *result, const FpEnv *env)
{
    if (!FP_HOST_SHORTCUTS ||
        !fp_host_none_marked(lanes, fp_host_may_raise(sum, false, env) | fp_host_tied(sum)))
        return false;
    __m128i halves = fp_host_narrow(lanes, sum), nans = fp_host_is_nan(FP_HALF, halves);
    if (!fp_host_any(FP_HALF, lanes, nans))
        return fp_host_deliver(FP_HALF, lanes, halves, result);
    /* Most often an accumulator is a NaN, and the host has rightly left it as it was. */
    __m128i expected = env->default_nan ? fp_host_splat(FP_HALF, fp_default_nan(FP_HALF)) : addend;
    __m128i larger = _mm_max_epi16(fp_host_abs(FP_HALF, x), fp_host_abs(FP_HALF, y));
    __m128i settled = fp_host_same_bits(FP_HALF, halves, expected) &
                      fp_host_greater_bits(FP_HALF, fp_host_splat(FP_HALF, 0x7c00), larger);
    if (fp_host_any(FP_HALF, lanes, nans & ~settled) &&
        (fp_host_any(FP_HALF, lanes,
                     fp_host_zero_times_infinity(FP_HALF, x, y) & fp_host_is_nan(FP_HALF, addend)) ||
         !fp_host_choose_quiet_nans(FP_HALF, lanes, &halves, nans, addend, x, y, env)))
        return false;
    return fp_host_deliver(FP_HALF, lanes, halves, result);
}

INLINE bool fp_host_half_arithmetic(FpHostOp op, unsigned lanes, __m128i x, __m128i y, bool mulx,
                                    __m128i *result, const FpEnv *env)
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
    return fp_host_finish_halves(lanes, value, result) ||
           (!mulx && fp_host_finish_marked(op, lanes, x, y, value, result, env));
}

/* Rounds a single that is zero or in the safe range to the precision of a half. Narrowing and widening would
 * take three times as long, and a recursive filter waits for this. */
INLINE __m128 fp_host_round_as_half(__m128 x)
{
    __m128i odd = _mm_srli_epi32(_mm_slli_epi32((__m128i)x, 18), 31);
    __m128i raised = _mm_add_epi32(fp_host_add_integer(FP_SINGLE, (__m128i)x, FP_HOST_TIE - 1), odd);
    return (__m128)(raised & fp_host_splat(FP_SINGLE, ~0x1fffu));
}

/* A scalar sum before its last rounding. False if a chained product is out of range. */
INLINE bool fp_host_scalar_half_sum(__m128i addend, __m128i x, __m128i y, unsigned mac_flags, __m128 *sum)
{
    __m128 a = _mm_cvtph_ps(addend), b = _mm_cvtph_ps(x), c = _mm_cvtph_ps(y);
    if (!(mac_flags & FP_MAC_CHAINED)) {
        *sum = fp_host_single_fma(true, a, b, c, mac_flags);
        return true;
    }
    __m128 product = _mm_mul_ss(b, c), rounded = fp_host_round_as_half(product);
    a = (__m128)fp_host_negate_if(FP_SINGLE, (__m128i)a, mac_flags & FP_MAC_NEGATE_ADDEND);
    *sum = mac_flags & FP_MAC_NEGATE_PRODUCT ? _mm_sub_ss(a, rounded) : _mm_add_ss(a, rounded);
    return fp_host_is_routine(product, false);
}

/* For the usual modes. Gives the sum before it is narrowed, even if that fails. */
INLINE bool fp_host_fuse_halves(unsigned lanes, __m128i addend, __m128i x, __m128i y, bool subtract,
                                __m256 *sum, __m128i *result)
{
    __m256 a = fp_host_widen(lanes, addend), b = fp_host_widen(lanes, x), c = fp_host_widen(lanes, y);
    *sum = subtract ? _mm256_fnmadd_ps(b, c, a) : _mm256_fmadd_ps(b, c, a);
    return LIKELY(fp_host_none_marked(lanes, fp_host_out_of_range_or_tied(*sum))) &&
           fp_host_deliver_halves(lanes, *sum, result);
}

INLINE bool fp_host_half_mul_add(unsigned lanes, __m128i addend, __m128i x, __m128i y, unsigned mac_flags,
                                 __m128i *result, const FpEnv *env)
{
    if (!fp_host_read_halves(&addend, &x, &y, env))
        return false;
    bool chained = mac_flags & FP_MAC_CHAINED, subtract = mac_flags & FP_MAC_NEGATE_PRODUCT;
    if (lanes == 1) {
        __m128 sum;
        return fp_host_scalar_half_sum(addend, x, y, mac_flags, &sum) && fp_host_is_routine(sum, !chained) &&
               fp_host_deliver_half(sum, result);
    }
    addend = fp_host_negate_if(FP_HALF, addend, mac_flags & FP_MAC_NEGATE_ADDEND);
    if (chained) {
        __m256 a = fp_host_widen(lanes, addend), b = fp_host_widen(lanes, x), c = fp_host_widen(lanes, y);
        __m128i product;
        if (!fp_host_finish_halves(lanes, b * c, &product) &&
            !fp_host_finish_marked(FP_HOST_MUL, lanes, x, y, b * c, &product, env))
            return false;
        product = fp_host_negate_if(FP_HALF, product, subtract);
        __m256 sum = a + fp_host_widen(lanes, product);
        return fp_host_finish_halves(lanes, sum, result) ||
               fp_host_finish_marked(FP_HOST_ADD, lanes, addend, product, sum, result, env);
    }
    __m256 sum;
    if (fp_host_fuse_halves(lanes, addend, x, y, subtract, &sum, result))
        return true;
    return fp_host_finish_marked_fused(lanes, addend, fp_host_negate_if(FP_HALF, x, subtract), y, sum, result,
                                       env);
}
