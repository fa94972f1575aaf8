/* Every half-precision unary operation and conversion: the reference against MPFR, and the host kernels
 * against the reference. */
#include "tests/exhaustive/exhaustive.h"
#include "tests/unit/support/fp_oracle.h"

enum { MODES = 64 };

/* FZ16 is the lowest bit, and the rounding mode the highest two. */
static FpEnv env_of(unsigned mode)
{
    return (FpEnv){.flush_half = bit(mode, 0),
                   .flush = bit(mode, 1),
                   .default_nan = bit(mode, 2),
                   .alternative_half = bit(mode, 3),
                   .rounding = bits(mode, 5, 4)};
}

static FpCall call_of(FpOperation operation, FpRounding rounding)
{
    return (FpCall){operation, FP_HALF, FP_HALF, rounding, .operand_count = 1};
}

static unsigned most_lanes(const FpCall *call)
{
    unsigned in = fp_operand_width(call, 0), out = fp_result_width(call);
    return in != out && call->operation != FP_OP_CONVERT ? 1 : 128 / (in > out ? in : out);
}

static void check_kernel_both_ways(unsigned lanes, const FpCall *calls, FpEnv env)
{
    HostVerdict expected = host_may_decline(calls, env) ? HOST_REFUSES : HOST_AGREES;
    for (env.flags = 0; env.flags <= (uint8_t)FP_INEXACT; env.flags += FP_INEXACT)
        if (host_check(lanes, calls, env, ~(uint128)0) != expected)
            exit(1);
}

/* The operand that the 16-bit counter `x` stands for. One that is wider than a half lies `offset` of its own
 * ulps from the half x, or with `midpoint`, from halfway to the next. */
static uint64_t operand_of(const FpCall *call, unsigned x, bool midpoint, int offset)
{
    unsigned width = fp_operand_width(call, 0);
    if (width == 16)
        return x;
    if (call->operation == FP_OP_FROM_FIXED)
        return ((uint64_t)x << x % (width - 15)) + offset;
    FpEnv env = {.alternative_half = true};
    uint64_t value = fp_convert(call->format, FP_HALF, x, FP_TO_NEAREST, &env);
    if (midpoint) {
        int field = bits(x, 14, 10);
        uint64_t half_ulp = fp_power_of_two(call->format, (field ? field : 1) - 26);
        value = fp_add(call->format, value, half_ulp | fp_zero(call->format, x >> 15), &env);
    }
    return value + offset;
}

static uint64_t sweep_near(FpCall call, FpEnv env, unsigned interval, bool midpoint, int offset)
{
    FpCall calls[8];
    unsigned lanes = most_lanes(&call), count = 0;
    for (unsigned x = 0; x < 0x10000; x += interval) {
        call.operands[0] = operand_of(&call, x, midpoint, offset) & ones(fp_operand_width(&call, 0));
        if (!fp_outcomes_agree(&call, env, fp_perform(&call, env), fp_oracle(&call, env)))
            exit(1);
        check_kernel_both_ways(1, &call, env);
        calls[count++ % lanes] = call;
        if (lanes > 1 && count % lanes == 0)
            check_kernel_both_ways(lanes, calls, env);
    }
    return count;
}

static uint64_t sweep(FpCall call, FpEnv env, unsigned interval)
{
    return sweep_near(call, env, interval, false, 0);
}

static uint64_t unary(unsigned interval)
{
    static const FpOperation operations[] = {FP_OP_SQRT, FP_OP_RECIPROCAL_ESTIMATE,
                                             FP_OP_RECIPROCAL_SQRT_ESTIMATE, FP_OP_RECIPROCAL_EXPONENT};
    uint64_t count = 0;
    for (unsigned mode = 0; mode < MODES; mode++) {
        FpEnv env = env_of(mode);
        for (size_t i = 0; i < COUNT(operations); i++)
            count += sweep(call_of(operations[i], env.rounding), env, interval);
        for (unsigned variant = 0; variant < 3; variant++) {
            FpCall call = call_of(FP_OP_ROUND_TO_INTEGRAL, variant == 2 ? FP_TIES_AWAY : env.rounding);
            call.signals = variant == 1;
            count += sweep(call, env, interval);
        }
    }
    return count;
}

static uint64_t formats(unsigned interval)
{
    uint64_t count = 0;
    for (unsigned mode = 0; mode < MODES; mode++) {
        for (FpFormat wide = FP_SINGLE; wide <= FP_DOUBLE; wide++) {
            FpEnv env = env_of(mode);
            FpCall widen = call_of(FP_OP_CONVERT, env.rounding), narrow = widen;
            widen.result_format = narrow.format = wide;
            count += sweep(widen, env, interval);
            for (int variant = 0; variant < 6; variant++)
                count += sweep_near(narrow, env, interval, variant / 3, variant % 3 - 1);
        }
    }
    return count;
}

/* FZ, DN and AHP have no bearing here, so they vary from sweep to sweep instead of multiplying them. */
static uint64_t integers_of_type(FpFixed fixed, unsigned interval)
{
    uint64_t count = 0;
    for (FpRounding rounding = FP_TO_NEAREST; rounding <= FP_TIES_AWAY; rounding++) {
        for (unsigned flush_half = 0; flush_half < 2; flush_half++) {
            FpEnv env = env_of(rounding << 4 | (fixed.fraction_bits & 7) << 1 | flush_half);
            FpCall call = call_of(FP_OP_TO_FIXED, rounding);
            call.fixed = fixed;
            /* Instructions with a binary point always truncate. */
            if (!fixed.fraction_bits || rounding == FP_TO_ZERO)
                count += sweep(call, env, interval);
            call.operation = FP_OP_FROM_FIXED;
            if (rounding != FP_TIES_AWAY)
                count += sweep(call, env, interval);
        }
    }
    return count;
}

static uint64_t integers(unsigned interval)
{
    uint64_t count = 0;
    for (unsigned width = 16; width <= 64; width *= 2)
        for (unsigned fraction_bits = 0; fraction_bits <= width; fraction_bits++)
            count += integers_of_type((FpFixed){width, fraction_bits, false}, interval) +
                     integers_of_type((FpFixed){width, fraction_bits, true}, interval);
    return count;
}

ANY_X86 int main(int argc, char **argv)
{
    static const Part parts[] = {{"unary", unary}, {"formats", formats}, {"integers", integers}};
    return run_part(parts, COUNT(parts), argc, argv);
}
