/* Lanes of any format in an __m128i. A "verdict" is a vector of which only each lane's top bit counts. */
#pragma once

#include "fp/format.h"

#include <immintrin.h>
#include <string.h>

/* gcc 12 builds an integer constant in a general register and broadcasts it, which takes three operations.
 * It loads a floating-point one in one, so these keep it from seeing the integer. */
INLINE __m256i fp_host_splat256(uint32_t pattern)
{
    __m256 vector = (__m256)_mm256_set1_epi32(pattern);
#ifndef __clang__
    __asm__("" : "+x"(vector));
#endif
    return (__m256i)vector;
}

INLINE __m128i fp_host_splat(FpFormat format, uint64_t lane)
{
    __m128d vector = (__m128d)(format == FP_HALF     ? _mm_set1_epi16(lane)
                               : format == FP_SINGLE ? _mm_set1_epi32(lane)
                                                     : _mm_set1_epi64x(lane));
#ifndef __clang__
    __asm__("" : "+x"(vector));
#endif
    return (__m128i)vector;
}

/* Clears all but the low `width` bits. */
INLINE __m128i fp_host_keep_bits(unsigned width, __m128i x)
{
    switch (width) {
    case 16: return (__m128i)((__v4su)x & (__v4su){0xffff});
    case 32: return (__m128i)((__v4su)x & (__v4su){0xffffffff});
    case 64: return _mm_move_epi64(x);
    default: return x;
    }
}

INLINE __m128i fp_host_keep(FpFormat format, unsigned lanes, __m128i x)
{
    return fp_host_keep_bits(fp_width(format) * lanes, x);
}

INLINE bool fp_host_deliver(FpFormat format, unsigned lanes, __m128i value, __m128i *result)
{
    *result = fp_host_keep(format, lanes, value);
    return true;
}

/* Fills the vector with copies of its low `width` bits. */
INLINE __m128i fp_host_repeat_bits(unsigned width, __m128i x)
{
    switch (width) {
    case 16: return _mm_broadcastw_epi16(x);
    case 32: return _mm_broadcastd_epi32(x);
    case 64: return _mm_broadcastq_epi64(x);
    default: return x;
    }
}

INLINE __m128i fp_host_repeat(FpFormat format, unsigned lanes, __m128i x)
{
    return fp_host_repeat_bits(fp_width(format) * lanes, x);
}

/* The flags and three of the modes share a word, so one test covers any of them. */
enum {
    FP_HOST_ROUNDING = 0xff << 8 * offsetof(FpEnv, rounding),
    FP_HOST_FZ = 1 << 8 * offsetof(FpEnv, flush),
    FP_HOST_FZ16 = 1 << 8 * offsetof(FpEnv, flush_half),
};

/* Whether arithmetic rounds to nearest and has already raised Inexact, and all of `clear` are clear. */
INLINE bool fp_host_modes_are_usual(const FpEnv *env, uint32_t clear)
{
    _Static_assert(offsetof(FpEnv, flags) == 0 && offsetof(FpEnv, flush_half) == 3, "they must share a word");
    uint32_t modes;
    memcpy(&modes, env, sizeof modes);
    return (modes & (FP_INEXACT | FP_HOST_ROUNDING | clear)) == FP_INEXACT;
}

INLINE bool fp_host_flushes(FpFormat format, const FpEnv *env)
{
    return format == FP_HALF ? env->flush_half : env->flush;
}

/* For halves, both bytes of each lane of the verdict must agree. */
INLINE bool fp_host_any(FpFormat format, unsigned lanes, __m128i verdict)
{
    unsigned mask = format == FP_HALF     ? _mm_movemask_epi8(verdict)
                    : format == FP_SINGLE ? _mm_movemask_ps((__m128)verdict)
                                          : _mm_movemask_pd((__m128d)verdict);
    return fp_width(format) * lanes == 128 ? mask : mask & ones(format == FP_HALF ? 2 * lanes : lanes);
}

INLINE bool fp_host_any256(unsigned lanes, __m256i verdict)
{
    unsigned mask = _mm256_movemask_ps((__m256)verdict);
    return lanes == 8 ? mask : mask & ones(lanes);
}

INLINE __m128i fp_host_abs(FpFormat format, __m128i x)
{
    return x & fp_host_splat(format, ones(fp_width(format) - 1));
}

INLINE __m128i fp_host_negate_if(FpFormat format, __m128i x, bool negate)
{
    return negate ? _mm_xor_si128(x, fp_host_splat(format, fp_zero(format, true))) : x;
}

/* FZ16. A saturating subtraction leaves the fraction's mask only where the exponent is zero. */
INLINE __m128i fp_host_flush_halves(__m128i x)
{
    return ~_mm_subs_epu16(fp_host_splat(FP_HALF, 0x03ff), x & fp_host_splat(FP_HALF, 0x7c00)) & x;
}

/* A "mask" is all ones or all zeros in each lane. If gcc sees the comparison that made one, it turns an AND
 * with it into a blend, which is slower. */
INLINE __m128i fp_host_mask(__m128i comparison)
{
#ifndef __clang__
    __asm__("" : "+x"(comparison));
#endif
    return comparison;
}

/* These three take lanes as signed integers. */

INLINE __m128i fp_host_add_bits(FpFormat format, __m128i x, __m128i y)
{
    return format == FP_HALF     ? _mm_add_epi16(x, y)
           : format == FP_SINGLE ? _mm_add_epi32(x, y)
                                 : _mm_add_epi64(x, y);
}

INLINE __m128i fp_host_same_bits(FpFormat format, __m128i x, __m128i y)
{
    return fp_host_mask(format == FP_HALF     ? _mm_cmpeq_epi16(x, y)
                        : format == FP_SINGLE ? _mm_cmpeq_epi32(x, y)
                                              : _mm_cmpeq_epi64(x, y));
}

INLINE __m128i fp_host_greater_bits(FpFormat format, __m128i x, __m128i y)
{
    return fp_host_mask(format == FP_HALF     ? _mm_cmpgt_epi16(x, y)
                        : format == FP_SINGLE ? _mm_cmpgt_epi32(x, y)
                                              : _mm_cmpgt_epi64(x, y));
}

INLINE __m128i fp_host_add_integer(FpFormat format, __m128i x, uint64_t amount)
{
    return fp_host_add_bits(format, x, fp_host_splat(format, amount));
}

/* The rest of this file is for single and double precision. */

/* A verdict: the magnitude's bit pattern is below `limit`. */
INLINE __m128i fp_host_below(FpFormat format, __m128i x, uint64_t limit)
{
    return fp_host_add_integer(format, fp_host_abs(format, x), -limit);
}

INLINE __m128i fp_host_not_finite(FpFormat format, __m128i x)
{
    return fp_host_add_integer(format, fp_host_abs(format, x), fp_smallest_normal(format));
}

/* These two are true for NaNs too. */

INLINE __m128i fp_host_differ(FpFormat format, __m128i x, __m128i y)
{
    return format == FP_SINGLE ? (__m128i)_mm_cmpneq_ps((__m128)x, (__m128)y)
                               : (__m128i)_mm_cmpneq_pd((__m128d)x, (__m128d)y);
}

INLINE __m128i fp_host_nonzero(FpFormat format, __m128i x)
{
    return fp_host_differ(format, x, _mm_setzero_si128());
}

/* Twice the magnitude less one, as a signed integer in which zero is the largest. */
INLINE __m128i fp_host_rank(FpFormat format, __m128i x)
{
    return fp_host_add_integer(format, fp_host_add_bits(format, x, x), ones(fp_width(format) - 1));
}

/* A verdict: x or y is below 2^exponent in magnitude, but is not zero. Only the top 32 bits of a rank are
 * compared, so for doubles that power itself counts too. */
INLINE __m128i fp_host_either_below(FpFormat format, __m128i x, __m128i y, int exponent)
{
    uint32_t limit = 2 * fp_power_of_two(format, exponent) >> (fp_width(format) - 32);
    return _mm_cmpgt_epi32(fp_host_splat(FP_SINGLE, limit + INT32_MAX + (format == FP_DOUBLE)),
                           _mm_min_epi32(fp_host_rank(format, x), fp_host_rank(format, y)));
}

INLINE __m128i fp_host_either_subnormal(FpFormat format, __m128i x, __m128i y)
{
    return fp_host_either_below(format, x, y, 1 - fp_bias(format));
}

/* Applies FZ16 to two operands, of any format. False if one is a NaN, or FZ would flush one. */
INLINE bool fp_host_read_numbers(FpFormat format, unsigned lanes, __m128i *x, __m128i *y, const FpEnv *env)
{
    if (format == FP_HALF) {
        __m128i larger = _mm_max_epi16(fp_host_abs(format, *x), fp_host_abs(format, *y));
        if (UNLIKELY(env->flush_half)) {
            *x = fp_host_flush_halves(*x);
            *y = fp_host_flush_halves(*y);
        }
        return !fp_host_any(format, lanes, _mm_cmpgt_epi16(larger, fp_host_splat(format, 0x7c00)));
    }
    __m128i refused = format == FP_SINGLE ? (__m128i)_mm_cmpunord_ps((__m128)*x, (__m128)*y)
                                          : (__m128i)_mm_cmpunord_pd((__m128d)*x, (__m128d)*y);
    if (UNLIKELY(env->flush))
        refused |= fp_host_either_subnormal(format, *x, *y);
    return !fp_host_any(format, lanes, refused);
}

typedef enum FpHostOp { FP_HOST_ADD, FP_HOST_SUB, FP_HOST_MUL, FP_HOST_DIV, FP_HOST_SQRT } FpHostOp;

INLINE bool fp_host_is_sum(FpHostOp op)
{
    return op == FP_HOST_ADD || op == FP_HOST_SUB;
}

INLINE __m128 fp_host_single_op(FpHostOp op, bool scalar, __m128 x, __m128 y)
{
    switch (op) {
    case FP_HOST_ADD: return scalar ? _mm_add_ss(x, y) : _mm_add_ps(x, y);
    case FP_HOST_SUB: return scalar ? _mm_sub_ss(x, y) : _mm_sub_ps(x, y);
    case FP_HOST_MUL: return scalar ? _mm_mul_ss(x, y) : _mm_mul_ps(x, y);
    case FP_HOST_DIV: return scalar ? _mm_div_ss(x, y) : _mm_div_ps(x, y);
    default: return scalar ? _mm_sqrt_ss(x) : _mm_sqrt_ps(x);
    }
}

/* The negations of `mac_flags` cost nothing here, but are right only if there is no NaN to negate. */
INLINE __m128 fp_host_single_fma(bool scalar, __m128 addend, __m128 x, __m128 y, unsigned mac_flags)
{
    switch (mac_flags & ~FP_MAC_CHAINED) {
    case 0: return scalar ? _mm_fmadd_ss(x, y, addend) : _mm_fmadd_ps(x, y, addend);
    case FP_MAC_NEGATE_PRODUCT: return scalar ? _mm_fnmadd_ss(x, y, addend) : _mm_fnmadd_ps(x, y, addend);
    case FP_MAC_NEGATE_ADDEND: return scalar ? _mm_fmsub_ss(x, y, addend) : _mm_fmsub_ps(x, y, addend);
    default: return scalar ? _mm_fnmsub_ss(x, y, addend) : _mm_fnmsub_ps(x, y, addend);
    }
}
