/* The parts of rounding that only the watched copy needs. */
#include "fp/round.h"

void fp_report_rounding(FpContext c, FpRounded rounded, int unit, bool grew)
{
    uint64_t rest = fp_bits_below(c, rounded.exact, unit);
    bool up = grew != rounded.exact.sign;
    if (rest || rounded.flushed || rounded.overflowed)
        rounded.direction = up ? FP_ROUNDED_UP : FP_ROUNDED_DOWN;
    if (!rounded.overflowed) {
        double distance = (double)(grew ? -rest : rest) * 0x1p-64;
        if (rounded.flushed) {
            FpReal in_ulps = rounded.exact;
            in_ulps.exponent -= unit;
            int count = -in_ulps.exponent;
            distance += (uint64_t)(count >= 128 ? 0
                                   : count > 0  ? in_ulps.significand >> count
                                                : in_ulps.significand << -count);
        }
        rounded.error_ulps = rounded.direction * distance;
        rounded.tie = rest == FP_HALF_ULP && !rounded.flushed;
    }
    fp_report(c, (FpEvent){.kind = FP_EVENT_ROUNDING, .rounded = rounded});
}

FpReal fp_round_to_precision(FpContext c, FpReal a, unsigned fraction_bits, FpRounding rounding)
{
    a = fp_normalise(c, a, 127);
    int unit = a.exponent + 127 - (int)fraction_bits;
    uint64_t kept = a.significand >> (127 - fraction_bits), rest = fp_bits_below(c, a, unit);
    return (FpReal){kept + fp_increments(rounding, a.sign, kept, rest), unit, a.sign, rest != 0};
}
