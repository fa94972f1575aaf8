/* The conversion kernels. fp/host/host.h states their contract. */
#pragma once

#include "fp/host/half.h"

/* Exact conversions. Unused lanes become zero, so they need no further thought. */

INLINE __m256 fp_host_as_singles(FpFormat from, unsigned lanes, __m128i x)
{
    x = fp_host_keep(from, lanes, x);
    return from == FP_HALF ? fp_host_widen(lanes, x) : _mm256_zextps128_ps256((__m128)x);
}

INLINE __m128d fp_host_as_doubles(FpFormat from, unsigned lanes, __m128i x)
{
    x = fp_host_keep(from, lanes, x);
    return from == FP_DOUBLE ? (__m128d)x : _mm_cvtps_pd(from == FP_HALF ? _mm_cvtph_ps(x) : (__m128)x);
}

INLINE __m128i fp_host_low_half(__m256 x)
{
    return (__m128i)_mm256_castps256_ps128(x);
}

INLINE void fp_host_note_inexact(bool inexact, FpEnv *env)
{
    if (UNLIKELY(!(env->flags & FP_INEXACT)))
        env->flags |= inexact * FP_INEXACT;
}

/* Rounds doubles to a narrower format. */
INLINE bool fp_host_narrow_doubles(FpFormat to, unsigned lanes, __m128i x, bool flush_half, __m128i *result,
                                   FpEnv *env)
{
    __m128i tiny =
        fp_host_below(FP_DOUBLE, x, fp_power_of_two(FP_DOUBLE, -126)) & fp_host_nonzero(FP_DOUBLE, x);
    if (UNLIKELY(fp_host_any(FP_DOUBLE, lanes, tiny)))
        return false;
    if (to == FP_HALF) { /* round to odd, so that the second rounding is the only one that counts */
        __m128i dropped = fp_host_splat(FP_DOUBLE, ones(52 - 23));
        x = (x | _mm_add_epi64(x & dropped, dropped)) & ~dropped;
    }
    __m128 singles = _mm_cvtpd_ps((__m128d)x);
    if (UNLIKELY(fp_host_any(FP_SINGLE, lanes, fp_host_not_finite(FP_SINGLE, (__m128i)singles))))
        return false;
    if (to == FP_HALF)
        return fp_host_finish_half(lanes, _mm256_zextps128_ps256(singles), flush_half, result, env);
    fp_host_note_inexact(
        fp_host_any(FP_DOUBLE, lanes, fp_host_differ(FP_DOUBLE, (__m128i)_mm_cvtps_pd(singles), x)), env);
    return fp_host_deliver(FP_SINGLE, lanes, (__m128i)singles, result);
}

/* Adding just under half a unit, and one more if the kept part is odd, rounds to nearest even. */
INLINE bool fp_host_narrow_to_bfloats(unsigned lanes, __m128i x, __m128i *result, FpEnv *env)
{
    const uint32_t first_to_overflow = 0x7f7f8000;
    if (UNLIKELY(
            fp_host_any(FP_SINGLE, lanes,
                        ~fp_host_below(FP_SINGLE, x, first_to_overflow) | fp_host_subnormal(FP_SINGLE, x))))
        return false;
    __v4su in = (__v4su)fp_host_keep(FP_SINGLE, lanes, x), rounded = (in + 0x7fff + (in >> 16 & 1)) >> 16;
    fp_host_note_inexact(!_mm_testz_si128((__m128i)in, _mm_set1_epi32(0xffff)), env);
    *result = _mm_packus_epi32((__m128i)rounded, _mm_setzero_si128());
    return true;
}

INLINE bool fp_host_convert(FpFormat to, FpFormat from, unsigned lanes, __m128i x, __m128i *result,
                            FpEnv *env)
{
    if (UNLIKELY((to == FP_HALF || from == FP_HALF) && env->alternative_half))
        return false;
    if (to > from) {
        FpEnv modes = {.flush = env->flush}; /* conversions ignore FZ16 */
        if (UNLIKELY(!fp_host_read_numbers(from, lanes, &x, &x, &modes)))
            return false;
        *result = to == FP_DOUBLE ? (__m128i)fp_host_as_doubles(from, lanes, x)
                                  : (__m128i)_mm_cvtph_ps(fp_host_keep(from, lanes, x));
        return true;
    }
    if (UNLIKELY(env->rounding != FP_TO_NEAREST))
        return false;
    if (to == FP_BFLOAT)
        return fp_host_narrow_to_bfloats(lanes, x, result, env);
    if (from == FP_DOUBLE)
        return fp_host_narrow_doubles(to, lanes, fp_host_keep(from, lanes, x), false, result, env);
    return LIKELY(!fp_host_any(from, lanes, fp_host_subnormal(from, x))) &&
           fp_host_finish_half(lanes, fp_host_as_singles(from, lanes, x), false, result, env);
}

/* Ties go away from zero if just under a half is added before truncating. No instruction rounds to odd. */
INLINE __m256 fp_host_integral_singles(__m256 x, FpRounding rounding)
{
    if (rounding == FP_TO_NEAREST)
        return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT);
    if (rounding == FP_TO_PLUS_INFINITY)
        return _mm256_ceil_ps(x);
    if (rounding == FP_TO_MINUS_INFINITY)
        return _mm256_floor_ps(x);
    if (rounding == FP_TIES_AWAY)
        x += (__m256)(((__m256i)x & fp_host_splat256(0x80000000)) |
                      fp_host_splat256(fp_power_of_two(FP_SINGLE, -1) - 1));
    return _mm256_round_ps(x, _MM_FROUND_TO_ZERO);
}

INLINE __m128d fp_host_integral_doubles(__m128d x, FpRounding rounding)
{
    if (rounding == FP_TO_NEAREST)
        return _mm_round_pd(x, _MM_FROUND_TO_NEAREST_INT);
    if (rounding == FP_TO_PLUS_INFINITY)
        return _mm_ceil_pd(x);
    if (rounding == FP_TO_MINUS_INFINITY)
        return _mm_floor_pd(x);
    if (rounding == FP_TIES_AWAY)
        x += (__m128d)(((__m128i)x & fp_host_splat(FP_DOUBLE, fp_zero(FP_DOUBLE, true))) |
                       fp_host_splat(FP_DOUBLE, fp_power_of_two(FP_DOUBLE, -1) - 1));
    return _mm_round_pd(x, _MM_FROUND_TO_ZERO);
}

INLINE bool fp_host_singles_differ(__m256 x, __m256 y)
{
    return _mm256_movemask_ps(_mm256_cmp_ps(x, y, _CMP_NEQ_UQ));
}

INLINE bool fp_host_doubles_differ(__m128d x, __m128d y)
{
    return _mm_movemask_pd(_mm_cmpneq_pd(x, y));
}

INLINE bool fp_host_round_to_integral(FpFormat format, unsigned lanes, __m128i x, FpRounding rounding,
                                      bool exact, __m128i *result, FpEnv *env)
{
    if (UNLIKELY(!fp_host_read_numbers(format, lanes, &x, &x, env)))
        return false;
    if (format == FP_DOUBLE) {
        __m128d value = fp_host_as_doubles(format, lanes, x),
                integral = fp_host_integral_doubles(value, rounding);
        if (exact)
            fp_host_note_inexact(fp_host_doubles_differ(value, integral), env);
        *result = (__m128i)integral;
        return true;
    }
    __m256 value = fp_host_as_singles(format, lanes, x), integral = fp_host_integral_singles(value, rounding);
    if (exact)
        fp_host_note_inexact(fp_host_singles_differ(value, integral), env);
    *result = format == FP_HALF ? fp_host_narrow(lanes, integral) : fp_host_low_half(integral);
    return true;
}

INLINE __m256 fp_host_scale_singles(__m256 x, int exponent)
{
    return exponent ? _mm256_mul_ps(x, (__m256)_mm256_set1_epi32(fp_power_of_two(FP_SINGLE, exponent))) : x;
}

INLINE __m128d fp_host_scale_doubles(__m128d x, int exponent)
{
    return exponent ? _mm_mul_pd(x, (__m128d)_mm_set1_epi64x(fp_power_of_two(FP_DOUBLE, exponent))) : x;
}

/* A scalar, or two doubles. The host gives the most negative integer for whatever is out of its range. */
INLINE bool fp_host_doubles_to_fixed(FpFixed to, unsigned lanes, __m128d x, FpRounding rounding,
                                     __m128i *result, FpEnv *env)
{
    __m128d integral = fp_host_integral_doubles(x, rounding), source = rounding == FP_TO_ZERO ? x : integral;
    int64_t low = _mm_cvttsd_si64(source),
            high = lanes == 2 ? _mm_cvttsd_si64(_mm_unpackhi_pd(source, source)) : 0;
    int64_t most = ones(to.width - (to.is_signed || to.width == 64)), least = to.is_signed ? -most : 0;
    if (UNLIKELY(low < least || low > most || high < least))
        return false;
    fp_host_note_inexact(fp_host_doubles_differ(x, integral), env);
    *result = _mm_set_epi64x(high, low & ones(to.width));
    return true;
}

INLINE bool fp_host_singles_to_fixed(FpFixed to, __m256 x, FpRounding rounding, __m128i *result, FpEnv *env)
{
    __m256 integral = fp_host_integral_singles(x, rounding);
    __m256i integers = _mm256_cvttps_epi32(rounding == FP_TO_ZERO ? x : integral);
    __m256i magnitudes = to.is_signed ? _mm256_abs_epi32(integers) : integers;
    uint32_t saturation = to.width == 32 ? 0x80000000 : to.is_signed ? 0xffff8000 : 0xffff0000;
    if (UNLIKELY(!_mm256_testz_si256(magnitudes, fp_host_splat256(saturation))))
        return false;
    fp_host_note_inexact(fp_host_singles_differ(x, integral), env);
    __m128i low = _mm256_castsi256_si128(integers), high = _mm256_extracti128_si256(integers, 1);
    *result = to.width == 32 ? low : to.is_signed ? _mm_packs_epi32(low, high) : _mm_packus_epi32(low, high);
    return true;
}

/* With more than one lane, the integers are as wide as the format. */
INLINE bool fp_host_to_fixed(FpFixed to, FpFormat from, unsigned lanes, __m128i x, FpRounding rounding,
                             __m128i *result, FpEnv *env)
{
    if (UNLIKELY(!fp_host_read_numbers(from, lanes, &x, &x, env)))
        return false;
    if (lanes == 1 || from == FP_DOUBLE) {
        __m128d scaled = fp_host_scale_doubles(fp_host_as_doubles(from, lanes, x), to.fraction_bits);
        return fp_host_doubles_to_fixed(to, lanes, scaled, rounding, result, env);
    }
    __m256 scaled = fp_host_scale_singles(fp_host_as_singles(from, lanes, x), to.fraction_bits);
    return fp_host_singles_to_fixed(to, scaled, rounding, result, env);
}

/* A scalar, or two 64-bit integers. */
INLINE bool fp_host_fixed_to_doubles(FpFormat to, FpFixed from, unsigned lanes, __m128i x, __m128i *result,
                                     FpEnv *env)
{
    int64_t low = _mm_cvtsi128_si64(x), high = lanes == 2 ? _mm_extract_epi64(x, 1) : 0;
    low = from.is_signed ? sign_extend(low, from.width) : (int64_t)(low & ones(from.width));
    if (UNLIKELY(!from.is_signed && (low | high) < 0))
        return false;
    /* An integer beyond 2^53 is rounded here, which must be its only rounding and need no flag. */
    const uint64_t limit = UINT64_C(1) << 53;
    if (from.width == 64 && (to != FP_DOUBLE || !(env->flags & FP_INEXACT)) &&
        UNLIKELY(((low + limit) | (high + limit)) >= 2 * limit))
        return false;
    __m128i value = (__m128i)fp_host_scale_doubles(_mm_set_pd(high, low), -from.fraction_bits);
    if (to != FP_DOUBLE)
        return fp_host_narrow_doubles(to, lanes, value, env->flush_half, result, env);
    *result = value;
    return true;
}

/* With more than one lane, the integers are as wide as the format. */
INLINE bool fp_host_from_fixed(FpFormat to, FpFixed from, unsigned lanes, __m128i x, __m128i *result,
                               FpEnv *env)
{
    if (UNLIKELY(env->rounding != FP_TO_NEAREST))
        return false;
    if (lanes == 1 || to == FP_DOUBLE)
        return fp_host_fixed_to_doubles(to, from, lanes, x, result, env);
    x = fp_host_keep(to, lanes, x);
    if (to == FP_HALF) {
        __m256 exact =
            _mm256_cvtepi32_ps(from.is_signed ? _mm256_cvtepi16_epi32(x) : _mm256_cvtepu16_epi32(x));
        return fp_host_finish_half(lanes, fp_host_scale_singles(exact, -from.fraction_bits), env->flush_half,
                                   result, env);
    }
    /* The host converts only signed integers, so an unsigned one is the sum of its two exact halves. */
    __m128i bottom = x & fp_host_splat(FP_SINGLE, 0xffff);
    __m128 top = _mm_cvtepi32_ps(from.is_signed ? _mm_srai_epi32(x, 16) : _mm_srli_epi32(x, 16)) * 0x1p16f;
    __m128 value = from.is_signed ? _mm_cvtepi32_ps(x) : _mm_add_ps(top, _mm_cvtepi32_ps(bottom));
    fp_host_note_inexact(_mm_movemask_ps(_mm_cmpneq_ps(value - top, _mm_cvtepi32_ps(bottom))), env);
    *result = fp_host_low_half(fp_host_scale_singles(_mm256_zextps128_ps256(value), -from.fraction_bits));
    return true;
}
