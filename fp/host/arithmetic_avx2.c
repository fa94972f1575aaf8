/* The general routines of arithmetic.
 *
 * Halves and singles are computed in the wider format and rounded once more. Doubles are rounded to nearest
 * by the host, and corrected by the sign of their error. Both ways cost less than changing or reading MXCSR,
 * and neither multiplies a subnormal, for which a host may take a microcode assist. */
#include "fp/host/arithmetic.h"
#include "fp/host/bfloat.h"
#include "fp/host/special.h"

/* An exact zero sum is negative when rounding down, unless both terms are positive. */
INLINE __m256i sign_zero_sums(FpFormat format, __m256i sum, __m256i x, __m256i y, const FpEnv *env)
{
    if (env->rounding != FP_TO_MINUS_INFINITY)
        return sum;
    return sum | (fp_wide_sign(format, x | y) & fp_wide_is_zero(format, sum));
}

INLINE __m256i sum_to_odd(FpFormat format, __m256i x, __m256i y, const FpEnv *env)
{
    return sign_zero_sums(format, fp_wide_sum_to_odd(format, x, y), x, y, env);
}

/* A sum with a product is nearly always too long to be a number of the format or a tie. It then lies between
 * the same two of those as the exact sum, and its error is of no account. */
INLINE __m256i sum_with_product(FpFormat format, __m256i addend, __m256i product, const FpEnv *env)
{
    unsigned below_tie = fp_fraction_bits(fp_wide_format(format)) - fp_fraction_bits(format) - 1;
    __m256i sum = fp_wide_add(format, addend, product), low = sum & fp_wide_splat(format, ones(below_tie));
    __m256i is_short = format == FP_HALF ? _mm256_cmpeq_epi32(low, _mm256_setzero_si256())
                                         : _mm256_cmpeq_epi64(low, _mm256_setzero_si256());
    if (fp_wide_any(is_short & fp_wide_differ(format, product, _mm256_setzero_si256())))
        sum = fp_wide_sum_to_odd(format, addend, product);
    return sign_zero_sums(format, sum, addend, product, env);
}

/* ---- Doubles. Each function gives the host's NaNs, for its caller to replace. */

/* From 2 to this power up, the errors of sums and products are normal numbers or zero. */
enum { SAFE_EXPONENT = -900 };

/* Whether x, y, or their product or quotient is tiny, or so nearly that its error might be. The reference
 * takes a quarter of the time for those that a microcode assist does. */
INLINE bool any_nearly_tiny(FpHostOp op, __m128i x, __m128i y)
{
    __m128i small = fp_host_either_below(FP_DOUBLE, x, y, SAFE_EXPONENT);
    if (op == FP_HOST_MUL || op == FP_HOST_DIV) {
        /* Bit patterns add and subtract much as logarithms do. */
        __m128i one = fp_host_splat(FP_DOUBLE, fp_power_of_two(FP_DOUBLE, 0));
        __m128i first = _mm_srli_epi64(fp_host_abs(FP_DOUBLE, x), 1),
                second = (fp_host_abs(FP_DOUBLE, y) - one) >> 1;
        __m128i logarithm = op == FP_HOST_MUL ? first + second : first - second;
        small |= fp_host_add_integer(FP_DOUBLE, logarithm, -(fp_power_of_two(FP_DOUBLE, SAFE_EXPONENT) / 2)) &
                 ~fp_host_is_zero(FP_DOUBLE, x) & ~fp_host_is_zero(FP_DOUBLE, y) &
                 fp_host_is_finite(FP_DOUBLE, y);
    }
    return fp_host_any(FP_DOUBLE, 2, small);
}

/* `finite` is the mask of the lanes whose exact result is. False if the host's rounding is not enough. */
INLINE bool finish_as_rounded(__m256i value, __m128i finite, __m128i *result, FpEnv *env)
{
    *result = _mm256_castsi256_si128(value);
    if (!fp_host_modes_are_usual(env, 0))
        return false;
    fp_host_raise(env, FP_OVERFLOW, finite & fp_host_is_infinite(FP_DOUBLE, *result));
    return true;
}

/* False if a lane overflowed, in its value or on the way to its error. */
INLINE bool finish_with_error(__m256i value, __m256i error, __m128i finite, __m128i *result, FpEnv *env)
{
    __m128i lost = _mm256_castsi256_si128(error) & finite;
    if (UNLIKELY(fp_host_any_not_finite(FP_DOUBLE, 2, lost)))
        return false;
    *result = fp_host_round_doubles(_mm256_castsi256_si128(value), lost, env->rounding, env);
    return true;
}

/* x * y - z, rounded once. */
INLINE __m256i residue(__m256i x, __m256i y, __m256i z)
{
    return (__m256i)_mm256_fmsub_pd((__m256d)x, (__m256d)y, (__m256d)z);
}

INLINE bool double_arithmetic(FpHostOp op, __m128i x, __m128i y, __m128i *result, FpEnv *env)
{
    const FpFormat format = FP_DOUBLE;
    if (UNLIKELY(any_nearly_tiny(op, x, y)))
        return false;
    __m128i finite = fp_host_is_finite(format, x) & fp_host_is_finite(format, y);
    __m256i a = fp_wide_of(format, x),
            b = fp_wide_of(format, fp_host_negate_if(format, y, op == FP_HOST_SUB));
    if (op == FP_HOST_DIV)
        finite &= ~fp_host_is_zero(format, y);
    if (op == FP_HOST_SQRT)
        finite &= ~fp_host_is_negative(format, x);
    __m256i value = fp_host_is_sum(op)  ? fp_wide_add(format, a, b)
                    : op == FP_HOST_MUL ? fp_wide_mul(format, a, b)
                    : op == FP_HOST_DIV ? fp_wide_div(format, a, b)
                                        : fp_wide_sqrt(format, a);
    if (finish_as_rounded(value, finite, result, env))
        return true;
    __m256i error, minus = fp_wide_splat(format, fp_zero(format, true));
    switch (op) {
    case FP_HOST_MUL: error = residue(a, b, value); break;
    case FP_HOST_DIV: error = residue(value, b, a) ^ (~b & minus); break;
    case FP_HOST_SQRT: error = residue(value, value, a) ^ minus; break;
    default: error = fp_wide_sum_error(format, a, b, value); value = sign_zero_sums(format, value, a, b, env);
    }
    return finish_with_error(value, error, finite, result, env);
}

/* Boldo and Muller's ErrFma gives the error of a fused sum as two terms, whose sum has the right sign. */
INLINE __m256i fused_error(__m256i addend, __m256i x, __m256i y, __m256i sum)
{
    const FpFormat format = FP_DOUBLE;
    __m256i product = fp_wide_mul(format, x, y), low = residue(x, y, product);
    __m256i inner = fp_wide_add(format, addend, low), outer = fp_wide_add(format, product, inner);
    __m256i larger = fp_wide_add(format, fp_wide_sub(format, outer, sum),
                                 fp_wide_sum_error(format, product, inner, outer));
    return fp_wide_add(format, larger, fp_wide_sum_error(format, addend, low, inner));
}

INLINE bool double_fused(__m128i addend, __m128i x, __m128i y, bool halve, __m128i *result, FpEnv *env)
{
    const FpFormat format = FP_DOUBLE;
    if (UNLIKELY(any_nearly_tiny(FP_HOST_MUL, x, y) || any_nearly_tiny(FP_HOST_ADD, addend, addend)))
        return false;
    __m128i finite =
        fp_host_is_finite(format, addend) & fp_host_is_finite(format, x) & fp_host_is_finite(format, y);
    __m256i a = fp_wide_of(format, addend), b = fp_wide_of(format, x), c = fp_wide_of(format, y);
    if (halve) {
        a = fp_wide_mul(format, a, fp_wide_power_of_two(format, -1));
        b = fp_wide_mul(format, b, fp_wide_power_of_two(format, -1));
    }
    __m256i sum = (__m256i)_mm256_fmadd_pd((__m256d)b, (__m256d)c, (__m256d)a);
    return finish_as_rounded(sum, finite, result, env) ||
           finish_with_error(sign_zero_sums(format, sum, a, b ^ c, env), fused_error(a, b, c, sum), finite,
                             result, env);
}

/* A scalar fills both lanes, and is computed once. */
INLINE bool lanes_are_alike(__m128i addend, __m128i x, __m128i y)
{
    return addend[0] == addend[1] && x[0] == x[1] && y[0] == y[1];
}

static uint64_t reference_arithmetic(FpHostOp op, uint64_t x, uint64_t y, FpEnv *env)
{
    switch (op) {
    case FP_HOST_ADD: return fp_add(FP_DOUBLE, x, y, env);
    case FP_HOST_SUB: return fp_sub(FP_DOUBLE, x, y, env);
    case FP_HOST_DIV: return fp_div(FP_DOUBLE, x, y, env);
    case FP_HOST_SQRT: return fp_sqrt(FP_DOUBLE, x, env);
    default: return fp_mul(FP_DOUBLE, x, y, env);
    }
}

__attribute__((noinline)) static __m128i arithmetic_by_lane(FpHostOp op, __m128i x, __m128i y, FpEnv *env)
{
    uint64_t low = reference_arithmetic(op, x[0], y[0], env);
    return _mm_set_epi64x(lanes_are_alike(x, x, y) ? low : reference_arithmetic(op, x[1], y[1], env), low);
}

/* Only the step for a reciprocal root halves its sum, and that negates x. */
static uint64_t reference_fused(uint64_t addend, uint64_t x, uint64_t y, bool halve, FpEnv *env)
{
    return halve ? fp_reciprocal_sqrt_step(FP_DOUBLE, fp_negate(FP_DOUBLE, x), y, true, env)
                 : fp_mul_add(FP_DOUBLE, addend, x, y, 0, env);
}

__attribute__((noinline)) static __m128i fused_by_lane(__m128i addend, __m128i x, __m128i y, bool halve,
                                                       FpEnv *env)
{
    uint64_t low = reference_fused(addend[0], x[0], y[0], halve, env);
    return _mm_set_epi64x(
        lanes_are_alike(addend, x, y) ? low : reference_fused(addend[1], x[1], y[1], halve, env), low);
}

/* ---- Any format */

INLINE __m128i round_result(FpFormat format, __m256i value, FpEnv *env)
{
    return fp_wide_round(format, value, env->rounding, fp_host_flushes(format, env), env);
}

/* An inexact quotient or root is further from any number of the format than the wider rounding moves it. */
INLINE __m256i wide_arithmetic(FpHostOp op, FpFormat format, __m128i x, __m128i y, const FpEnv *env)
{
    __m256i a = fp_wide_of(format, x),
            b = fp_wide_of(format, fp_host_negate_if(format, y, op == FP_HOST_SUB));
    return fp_host_is_sum(op)  ? sum_to_odd(format, a, b, env)
           : op == FP_HOST_MUL ? fp_wide_mul(format, a, b)
           : op == FP_HOST_DIV ? fp_wide_div(format, a, b)
                               : fp_wide_sqrt(format, a);
}

INLINE __m128i arithmetic(FpHostOp op, FpFormat format, __m128i x, __m128i y, bool mulx, FpEnv *env)
{
    x = fp_host_flush_operand(format, x, env);
    y = fp_host_flush_operand(format, y, env);
    if (UNLIKELY(mulx)) { /* zero times infinity becomes two times one */
        __m128i invalid = fp_host_zero_times_infinity(format, x, y);
        x ^= (fp_host_abs(format, x) ^ fp_host_splat(format, fp_power_of_two(format, 1))) & invalid;
        y ^= (fp_host_abs(format, y) ^ fp_host_splat(format, fp_power_of_two(format, 0))) & invalid;
    }
    if (op == FP_HOST_DIV)
        fp_host_raise(env, FP_DIVIDE_BY_ZERO,
                      fp_host_is_zero(format, y) & fp_host_is_finite(format, x) &
                          ~fp_host_is_zero(format, x));
    __m128i result;
    if (format != FP_DOUBLE)
        result = round_result(format, wide_arithmetic(op, format, x, y, env), env);
    else if (!double_arithmetic(op, x, y, &result, env))
        return arithmetic_by_lane(op, x, y, env);
    return fp_host_propagate_nans(format, result, x, y, env);
}

/* FPMulAdd, or half of it. */
INLINE __m128i fused(FpFormat format, __m128i addend, __m128i x, __m128i y, bool halve, FpEnv *env)
{
    addend = fp_host_flush_operand(format, addend, env);
    x = fp_host_flush_operand(format, x, env);
    y = fp_host_flush_operand(format, y, env);
    __m128i result;
    if (format != FP_DOUBLE) {
        __m256i product = fp_wide_mul(format, fp_wide_of(format, x), fp_wide_of(format, y));
        __m256i sum = sum_with_product(format, fp_wide_of(format, addend), product, env);
        result = round_result(format,
                              halve ? fp_wide_mul(format, sum, fp_wide_power_of_two(format, -1)) : sum, env);
    } else if (!double_fused(addend, x, y, halve, &result, env)) {
        return fused_by_lane(addend, x, y, halve, env);
    }
    __m128i nans = fp_host_is_nan(format, result);
    if (!_mm_movemask_epi8(nans))
        return result;
    /* An invalid product overrides a quiet NaN in the addend. */
    addend &= ~fp_host_zero_times_infinity(format, x, y) | fp_host_is_signalling(format, addend);
    return fp_host_choose_nans(format, result, nans, addend, x, y, env);
}

__m128i fp_host_general_arithmetic(FpHostOp op, FpFormat format, __m128i x, __m128i y, bool mulx, FpEnv *env)
{
    return format == FP_HALF     ? arithmetic(op, FP_HALF, x, y, mulx, env)
           : format == FP_SINGLE ? arithmetic(op, FP_SINGLE, x, y, mulx, env)
                                 : arithmetic(op, FP_DOUBLE, x, y, mulx, env);
}

__attribute__((noinline)) static __m128i fused_doubles(__m128i addend, __m128i x, __m128i y, bool halve,
                                                       FpEnv *env)
{
    return fused(FP_DOUBLE, addend, x, y, halve, env);
}

/* Doubles are kept apart, since only they need a stack frame. */
__attribute__((noinline)) static __m128i fused_in(FpFormat format, __m128i addend, __m128i x, __m128i y,
                                                  bool halve, FpEnv *env)
{
    return format == FP_HALF     ? fused(FP_HALF, addend, x, y, halve, env)
           : format == FP_SINGLE ? fused(FP_SINGLE, addend, x, y, halve, env)
                                 : fused_doubles(addend, x, y, halve, env);
}

__attribute__((noinline)) static __m128i chained_in(FpFormat format, __m128i addend, __m128i x, __m128i y,
                                                    bool subtract, FpEnv *env)
{
    __m128i product = fp_host_general_arithmetic(FP_HOST_MUL, format, x, y, false, env);
    return fp_host_general_arithmetic(FP_HOST_ADD, format, addend,
                                      fp_host_negate_if(format, product, subtract), false, env);
}

__m128i fp_host_general_mul_add(FpFormat format, __m128i addend, __m128i x, __m128i y, unsigned mac_flags,
                                FpEnv *env)
{
    if (LIKELY(!mac_flags))
        return fused_in(format, addend, x, y, false, env);
    addend = fp_host_negate_if(format, addend, mac_flags & FP_MAC_NEGATE_ADDEND);
    bool subtract = mac_flags & FP_MAC_NEGATE_PRODUCT;
    if (mac_flags & FP_MAC_CHAINED)
        return chained_in(format, addend, x, y, subtract, env);
    return fused_in(format, addend, fp_host_negate_if(format, x, subtract), y, false, env);
}

/* The host quietens a signalling NaN as it widens it, which this undoes. */
INLINE __m128i widen_factors(__m128i x, FpEnv *env)
{
    __m128i signals = _mm_cvtepi16_epi32(fp_host_is_signalling(FP_HALF, x));
    return (__m128i)_mm_cvtph_ps(fp_host_flush_operand(FP_HALF, x, env)) ^
           (signals & fp_host_splat(FP_SINGLE, fp_quiet_bit(FP_SINGLE)));
}

__m128i fp_host_general_mul_add_widening(__m128i addend, __m128i x, __m128i y, FpEnv *env)
{
    return fused_in(FP_SINGLE, addend, widen_factors(x, env), widen_factors(y, env), false, env);
}

/* Zero times infinity counts as zero. An unfused step multiplies its rounded product by -1. */
__m128i fp_host_general_newton_step(FpFormat format, __m128i x, __m128i y, bool root, bool is_fused,
                                    FpEnv *env)
{
    x = fp_host_flush_operand(format, x, env);
    y = fp_host_flush_operand(format, y, env);
    __m128i invalid = fp_host_zero_times_infinity(format, x, y),
            constant = fp_host_newton_constant(format, root);
    x &= ~invalid;
    y &= ~invalid;
    if (is_fused)
        return fused_in(format, constant, fp_host_negate_if(format, x, true), y, root, env);
    __m128i minus_one = fp_host_splat(format, fp_negate(format, fp_power_of_two(format, 0)));
    return fused_in(format, constant, fp_host_general_arithmetic(FP_HOST_MUL, format, x, y, false, env),
                    minus_one, root, env);
}

/* BFRound, which rounds to odd, flushes, and overflows to infinity. The result is still wide. */
INLINE __m256i round_for_dot(__m256i x)
{
    const FpFormat format = FP_SINGLE;
    __m256i magnitude = fp_wide_abs(format, x), dropped = fp_wide_splat(format, ones(52 - 23));
    __m256i tiny = fp_wide_less(format, magnitude, fp_wide_power_of_two(format, 1 - fp_bias(format)));
    __m256i odd = (x | _mm256_add_epi64(x & dropped, dropped)) & ~dropped;
    return fp_wide_of(format, fp_wide_narrow(format, odd & (~tiny | fp_wide_sign(format, x)), FP_TO_NEAREST));
}

INLINE __m256i multiply_bfloats(__m128i x, __m128i y, bool odd)
{
    return round_for_dot(fp_wide_mul(FP_SINGLE, fp_wide_of(FP_SINGLE, fp_host_widen_bfloats(x, odd)),
                                     fp_wide_of(FP_SINGLE, fp_host_widen_bfloats(y, odd))));
}

__m128i fp_host_general_bfloat_dot_add(__m128i addend, __m128i x, __m128i y)
{
    const FpFormat format = FP_SINGLE;
    x = fp_host_flush_bfloats(x);
    y = fp_host_flush_bfloats(y);
    __m256i dot = round_for_dot(
        fp_wide_sum_to_odd(format, multiply_bfloats(x, y, false), multiply_bfloats(x, y, true)));
    __m256i sum = round_for_dot(fp_wide_sum_to_odd(format, round_for_dot(fp_wide_of(format, addend)), dot));
    __m128i result = fp_wide_narrow(format, sum, FP_TO_NEAREST);
    return fp_host_select(fp_host_is_nan(format, result), fp_host_splat(format, fp_default_nan(format)),
                          result);
}
