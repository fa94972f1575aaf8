/* The parts of rounding that only the instrumented copy needs. */
#include "fp/round.h"

/* From 64 fraction bits. Cutting off what a double cannot hold leaves the host's mode and flags out of it. */
static double from_fixed_point(uint128 value)
{
    double scale = 0x1p-64;
    for (; value >> 53; value >>= 1)
        scale *= 2;
    return (double)(int64_t)value * scale;
}

void fp_report_rounding(FpContext c, FpRounded rounded, int unit, bool grew)
{
    uint64_t rest = fp_bits_below(c, rounded.exact, unit);
    bool up = grew != rounded.exact.sign;
    if (rest || rounded.flushed || rounded.overflowed)
        rounded.direction = up ? FP_ROUNDED_UP : FP_ROUNDED_DOWN;
    if (!rounded.overflowed) {
        uint128 distance = grew ? -rest : rest;
        if (rounded.flushed) {
            FpReal in_ulps = rounded.exact;
            in_ulps.exponent -= unit;
            int count = -in_ulps.exponent;
            distance += (count >= 128 ? 0
                         : count > 0  ? in_ulps.significand >> count
                                      : in_ulps.significand << -count)
                        << 64;
        }
        rounded.error_ulps = rounded.direction * from_fixed_point(distance);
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
