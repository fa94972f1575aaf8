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

/* Whether arithmetic rounds to nearest, flushes nothing and has already raised Inexact. The four members
 * share a word, so one test covers them. */
INLINE bool fp_host_modes_are_usual(FpFormat format, const FpEnv *env)
{
    _Static_assert(offsetof(FpEnv, flags) == 0 && offsetof(FpEnv, flush_half) == 3, "they must share a word");
    size_t flush = format == FP_HALF ? offsetof(FpEnv, flush_half) : offsetof(FpEnv, flush);
    uint32_t modes, tested = FP_INEXACT | 0xffu << 8 * offsetof(FpEnv, rounding) | 0xffu << 8 * flush;
    memcpy(&modes, env, sizeof modes);
    return (modes & tested) == FP_INEXACT;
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

/* The rest of this file is for single and double precision. */

INLINE __m128i fp_host_add_integer(FpFormat format, __m128i x, uint64_t amount)
{
    __m128i y = fp_host_splat(format, amount);
    return format == FP_SINGLE ? _mm_add_epi32(x, y) : _mm_add_epi64(x, y);
}

/* A verdict: the magnitude's bit pattern is below `limit`. */
INLINE __m128i fp_host_below(FpFormat format, __m128i x, uint64_t limit)
{
    return fp_host_add_integer(format, fp_host_abs(format, x), -limit);
}

INLINE __m128i fp_host_not_finite(FpFormat format, __m128i x)
{
    return fp_host_add_integer(format, fp_host_abs(format, x), fp_smallest_normal(format));
}

/* True for NaNs too. */
INLINE __m128i fp_host_differ(FpFormat format, __m128i x, __m128i y)
{
    return format == FP_SINGLE ? (__m128i)_mm_cmpneq_ps((__m128)x, (__m128)y)
                               : (__m128i)_mm_cmpneq_pd((__m128d)x, (__m128d)y);
}

INLINE __m128i fp_host_nonzero(FpFormat format, __m128i x)
{
    return fp_host_differ(format, x, _mm_setzero_si128());
}

/* The magnitude less one, as an integer in which zero is the largest and subnormals are the smallest. */
INLINE __m128i fp_host_single_rank(__m128i x)
{
    return fp_host_add_integer(FP_SINGLE, _mm_add_epi32(x, x), INT32_MAX);
}

INLINE __m128i fp_host_ranks_as_subnormal(__m128i rank)
{
    return _mm_cmpgt_epi32(fp_host_splat(FP_SINGLE, 2 * fp_smallest_normal(FP_SINGLE) + INT32_MAX), rank);
}

INLINE __m128i fp_host_subnormal(FpFormat format, __m128i x)
{
    if (format == FP_SINGLE)
        return fp_host_ranks_as_subnormal(fp_host_single_rank(x));
    return fp_host_below(format, x, fp_smallest_normal(format)) & fp_host_nonzero(format, x);
}

INLINE __m128i fp_host_either_subnormal(FpFormat format, __m128i x, __m128i y)
{
    if (format == FP_SINGLE)
        return fp_host_ranks_as_subnormal(_mm_min_epi32(fp_host_single_rank(x), fp_host_single_rank(y)));
    return fp_host_subnormal(format, x) | fp_host_subnormal(format, y);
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
