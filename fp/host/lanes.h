/* Lanes of any format in an __m128i. A "verdict" is a vector of which only each lane's top bit counts. */
#pragma once

#include "fp/format.h"

#include <immintrin.h>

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
    case 16: return _mm_blend_epi16(_mm_setzero_si128(), x, 1);
    case 32: return _mm_blend_epi32(_mm_setzero_si128(), x, 1);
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

INLINE __m128i fp_host_subnormal(FpFormat format, __m128i x)
{
    return fp_host_below(format, x, fp_smallest_normal(format)) & fp_host_nonzero(format, x);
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
    if (env->flush)
        refused |= fp_host_subnormal(format, *x) | fp_host_subnormal(format, *y);
    return !fp_host_any(format, lanes, refused);
}

typedef enum FpHostOp { FP_HOST_ADD, FP_HOST_SUB, FP_HOST_MUL, FP_HOST_DIV, FP_HOST_SQRT } FpHostOp;
