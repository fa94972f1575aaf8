/* The general routine of the eight-bit estimates. */
#include "fp/host/estimate.h"
#include "fp/host/special.h"

/* The architecture's thresholds for overflow and flushing are those at which the estimate itself does so. */
INLINE __m128i estimate(FpFormat format, __m128i x, bool root, FpEnv *env)
{
    x = fp_host_flush_operand(format, x, env);
    __m128i zero = fp_host_is_zero(format, x), nans = fp_host_is_nan(format, x);
    if (root)
        nans |= fp_host_is_negative(format, x) & ~zero;
    __m128i special = zero | nans | fp_host_is_infinite(format, x), result;
    __m128i numbers = fp_host_select(special, fp_host_splat(format, fp_power_of_two(format, 0)), x);
    if (format != FP_DOUBLE) {
        __m256i wide = fp_host_estimate_of_normals(fp_wide_format(format), fp_wide_of(format, numbers), root);
        result = fp_wide_round(format, wide, env->rounding, fp_host_flushes(format, env), env);
    } else if (!fp_host_usual_estimate(format, 2, numbers, root, &result)) { /* there is no wider format */
        for (unsigned i = 0; i < 2; i++)
            result[i] =
                (root ? fp_reciprocal_sqrt_estimate : fp_reciprocal_estimate)(format, numbers[i], env);
    }
    /* Zero and infinity change places. */
    fp_host_raise(env, FP_DIVIDE_BY_ZERO, zero);
    result = fp_host_select(special, x ^ fp_host_splat(format, fp_infinity(format, false)), result);
    return _mm_movemask_epi8(nans) ? fp_host_choose_nans(format, result, nans, x, x, x, env) : result;
}

__m128i fp_host_general_estimate(FpFormat format, __m128i x, bool root, FpEnv *env)
{
    return format == FP_HALF     ? estimate(FP_HALF, x, root, env)
           : format == FP_SINGLE ? estimate(FP_SINGLE, x, root, env)
                                 : estimate(FP_DOUBLE, x, root, env);
}
