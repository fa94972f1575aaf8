/* Comparison, minimum and maximum. */
#include "fp/unpack.h"

INLINE uint64_t after_flushing(FpOperand a)
{
    return a.flushed ? fp_zero(a.format, a.value.sign) : a.bits;
}

/* An integer that sorts as the number does, with -0 just below +0. */
INLINE int64_t rank(FpOperand a)
{
    return (int64_t)fp_abs(a.format, after_flushing(a)) ^ -(int64_t)a.value.sign;
}

INLINE void report_rule(FpContext c, FpExtremumRule rule, unsigned position)
{
    fp_report(c, (FpEvent){.kind = FP_EVENT_EXTREMUM, .extremum = {rule, position}});
}

INLINE uint64_t extremum(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0), b = fp_unpack(c, call->operands[1], 1);
    bool minimum = call->which == FP_MIN || call->which == FP_MIN_NUMBER;
    bool prefers_number = (call->which == FP_MAX_NUMBER || call->which == FP_MIN_NUMBER) !=
                          fp_injects_fault(c, FP_FAULT_SWAP_MIN_AND_MINNM);
    unsigned kinds = a.kind | b.kind;
    bool second;
    if (LIKELY(!(kinds & FP_ANY_NAN))) {
        second = minimum ? rank(b) < rank(a) : rank(b) > rank(a);
        bool opposite_zeros = a.kind & b.kind & FP_KIND_ZERO && a.value.sign != b.value.sign;
        report_rule(c, opposite_zeros ? FP_RULE_SIGNED_ZEROS : FP_RULE_ORDINARY, second);
    } else if (prefers_number && a.kind != b.kind && !(kinds & FP_KIND_SIGNALLING_NAN)) {
        second = a.kind == FP_KIND_QUIET_NAN;
        report_rule(c, FP_RULE_NUMBER_OVER_NAN, second);
    } else {
        report_rule(c, FP_RULE_NAN, 0);
        return fp_choose_nan(c, a, b);
    }
    uint64_t x = after_flushing(a), y = after_flushing(b);
    return x ^ ((x ^ y) & -(uint64_t)second);
}

uint64_t fp_extremum(FpFormat format, uint64_t x, uint64_t y, FpExtremum which, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_EXTREMUM, format, 2, x, y, env);
    call.which = which;
    return FP_RUN(extremum, call, env);
}

INLINE uint64_t compare(FpContext c, const FpCall *call)
{
    FpOperand a = fp_unpack(c, call->operands[0], 0), b = fp_unpack(c, call->operands[1], 1);
    if (UNLIKELY((a.kind | b.kind) & FP_ANY_NAN)) {
        if ((a.kind | b.kind) & FP_KIND_SIGNALLING_NAN)
            fp_raise_invalid(c, FP_INVALID_SIGNALLING_NAN);
        else if (call->signals)
            fp_raise_invalid(c, FP_INVALID_UNORDERED);
        return FP_UNORDERED;
    }
    if (a.kind & b.kind & FP_KIND_ZERO || rank(a) == rank(b))
        return FP_EQUAL;
    return rank(a) < rank(b) ? FP_LESS : FP_GREATER;
}

FpOrder fp_compare(FpFormat format, uint64_t x, uint64_t y, bool signal_quiet_nans, FpEnv *env)
{
    FpCall call = fp_call(FP_OP_COMPARE, format, 2, x, y, env);
    call.signals = signal_quiet_nans;
    return FP_RUN(compare, call, env);
}
