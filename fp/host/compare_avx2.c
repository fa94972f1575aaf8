/* The general routines of comparison, minimum and maximum. */
#include "fp/host/compare.h"
#include "fp/host/special.h"

INLINE __m128i extremum(FpFormat format, __m128i x, __m128i y, bool minimum, bool prefer_number, FpEnv *env)
{
    x = fp_host_flush_operand(format, x, env);
    y = fp_host_flush_operand(format, y, env);
    __m128i x_is_nan = fp_host_is_nan(format, x), y_is_nan = fp_host_is_nan(format, y),
            nans = x_is_nan | y_is_nan;
    __m128i result = fp_host_extremum_of_numbers(format, x, y, minimum);
    if (prefer_number) {
        result = fp_host_select(x_is_nan, y, fp_host_select(y_is_nan, x, result));
        nans = (x_is_nan & y_is_nan) | fp_host_is_signalling(format, x) | fp_host_is_signalling(format, y);
    }
    return _mm_movemask_epi8(nans) ? fp_host_choose_nans(format, result, nans, x, x, y, env) : result;
}

__m128i fp_host_general_extremum(FpFormat format, __m128i x, __m128i y, bool minimum, bool prefer_number,
                                 FpEnv *env)
{
    return format == FP_HALF     ? extremum(FP_HALF, x, y, minimum, prefer_number, env)
           : format == FP_SINGLE ? extremum(FP_SINGLE, x, y, minimum, prefer_number, env)
                                 : extremum(FP_DOUBLE, x, y, minimum, prefer_number, env);
}

/* Reduce: neighbours are combined, then neighbouring results. Both of a pair receive their result. */
__m128i fp_host_general_extremum_across(FpFormat format, unsigned lanes, __m128i x, bool minimum,
                                        bool prefer_number, FpEnv *env)
{
    const __m128i bytes = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (unsigned distance = 1u << format; distance < lanes << format; distance *= 2) {
        __m128i upper = _mm_set1_epi8((char)distance);
        x = fp_host_general_extremum(format, _mm_shuffle_epi8(x, bytes & ~upper),
                                     _mm_shuffle_epi8(x, bytes | upper), minimum, prefer_number, env);
    }
    return x;
}

/* Flushes the operands, and gives the mask of the lanes that are unordered. */
INLINE __m128i read_compared(FpFormat format, __m128i *x, __m128i *y, bool signal_quiet_nans, FpEnv *env)
{
    *x = fp_host_flush_operand(format, *x, env);
    *y = fp_host_flush_operand(format, *y, env);
    __m128i unordered = fp_host_is_nan(format, *x) | fp_host_is_nan(format, *y);
    __m128i signalling = fp_host_is_signalling(format, *x) | fp_host_is_signalling(format, *y);
    fp_host_raise(env, FP_INVALID, signal_quiet_nans ? unordered : signalling);
    return unordered;
}

INLINE FpOrder compare(FpFormat format, __m128i x, __m128i y, bool signal_quiet_nans, FpEnv *env)
{
    if (_mm_movemask_epi8(read_compared(format, &x, &y, signal_quiet_nans, env)))
        return FP_UNORDERED;
    FpHostOrder order;
    fp_host_compare_numbers(format, x, y, &order);
    return order.less ? FP_LESS : order.equal ? FP_EQUAL : FP_GREATER;
}

FpOrder fp_host_general_compare(FpFormat format, __m128i x, __m128i y, bool signal_quiet_nans, FpEnv *env)
{
    return format == FP_HALF     ? compare(FP_HALF, x, y, signal_quiet_nans, env)
           : format == FP_SINGLE ? compare(FP_SINGLE, x, y, signal_quiet_nans, env)
                                 : compare(FP_DOUBLE, x, y, signal_quiet_nans, env);
}

INLINE __m128i compare_lanes(FpFormat format, __m128i x, __m128i y, FpHostRelation relation, FpEnv *env)
{
    __m128i unordered = read_compared(format, &x, &y, relation != FP_HOST_EQUAL, env);
    return fp_host_relate_numbers(format, x, y, relation) & ~unordered;
}

__m128i fp_host_general_compare_lanes(FpFormat format, __m128i x, __m128i y, FpHostRelation relation,
                                      FpEnv *env)
{
    return format == FP_HALF     ? compare_lanes(FP_HALF, x, y, relation, env)
           : format == FP_SINGLE ? compare_lanes(FP_SINGLE, x, y, relation, env)
                                 : compare_lanes(FP_DOUBLE, x, y, relation, env);
}
