/* Every pair of halves through each binary host kernel, against the reference, in each mode that matters. */
#include "tests/exhaustive/exhaustive.h"

INLINE void ask_reference(FpCall call, FpEnv modes, Batch *batch)
{
    for (unsigned lane = 0; lane < 8; lane++) {
        uint64_t x = batch->operands[0][lane], y = batch->operands[1][lane];
        FpEnv env = modes;
        switch (call.operation) {
        case FP_OP_ADD: batch->want[lane] = fp_add(FP_HALF, x, y, &env); break;
        case FP_OP_SUB: batch->want[lane] = fp_sub(FP_HALF, x, y, &env); break;
        case FP_OP_MUL: batch->want[lane] = fp_mul(FP_HALF, x, y, &env); break;
        case FP_OP_DIV: batch->want[lane] = fp_div(FP_HALF, x, y, &env); break;
        case FP_OP_COMPARE: batch->want[lane] = fp_compare(FP_HALF, x, y, call.signals, &env); break;
        default: batch->want[lane] = fp_extremum(FP_HALF, x, y, call.which, &env); break;
        }
        batch->flags[lane] = env.flags;
    }
}

/* FZ16 changes nothing unless an operand is subnormal or a result is tiny. Lanes share their exponents. */
INLINE bool flushing_matters(FpCall call, const Batch *batch)
{
    bool matters = !(batch->operands[0][0] & 0x7c00) || !(batch->operands[1][0] & 0x7c00);
    for (unsigned lane = 0; lane < 8 && call.operation != FP_OP_COMPARE; lane++)
        matters |= fp_abs(FP_HALF, batch->want[lane]) <= fp_smallest_normal(FP_HALF);
    return matters;
}

/* DN changes nothing unless a NaN is involved. The last lane is a NaN if any is. */
INLINE bool default_nan_matters(const Batch *batch)
{
    bool matters =
        fp_abs(FP_HALF, batch->operands[0][7]) > 0x7c00 || fp_abs(FP_HALF, batch->operands[1][7]) > 0x7c00;
    return matters || fp_abs(FP_HALF, batch->want[0]) > 0x7c00;
}

INLINE void check_row(FpCall call, FpRounding rounding, unsigned x)
{
    Batch batch = {0};
    for (unsigned y = 0; y < 0x10000; y += 8) {
        for (unsigned lane = 0; lane < 8; lane++) {
            batch.operands[0][lane] = x;
            batch.operands[1][lane] = y + lane;
        }
        /* Bit 0 of a mode is FZ16, and bit 1 is DN. */
        for (unsigned mode = 0, that_matter = 0; mode < 4; mode++) {
            if (mode & ~that_matter)
                continue;
            FpEnv env = {.rounding = rounding, .flush_half = bit(mode, 0), .default_nan = bit(mode, 1)};
            call.signals = env.default_nan; /* which, like DN, matters only to NaNs */
            ask_reference(call, env, &batch);
            check_kernels(call, env, &batch, x + y / 8);
            if (mode)
                continue;
            that_matter = flushing_matters(call, &batch) | default_nan_matters(&batch) << 1;
            if (!that_matter && rounding == FP_TO_NEAREST)
                check_kernel(call, (FpEnv){.flags = FP_INEXACT, .flush_half = true, .default_nan = true},
                             &batch, 0, 8);
        }
    }
}

INLINE uint64_t all_pairs(FpOperation operation, FpExtremum which, unsigned interval)
{
    FpCall call = {operation, FP_HALF, FP_HALF, .operand_count = 2, .which = which};
    FpRounding last = operation <= FP_OP_DIV ? FP_TO_ZERO : FP_TO_NEAREST;
    uint64_t count = 0;
    for (unsigned x = 0; x < 0x10000; x += interval) {
        for (FpRounding rounding = FP_TO_NEAREST; rounding <= last; rounding++, count += 0x10000)
            check_row(call, rounding, x);
    }
    return count;
}

static uint64_t add(unsigned interval)
{
    return all_pairs(FP_OP_ADD, 0, interval);
}

static uint64_t subtract(unsigned interval)
{
    return all_pairs(FP_OP_SUB, 0, interval);
}

static uint64_t multiply(unsigned interval)
{
    return all_pairs(FP_OP_MUL, 0, interval);
}

static uint64_t divide(unsigned interval)
{
    return all_pairs(FP_OP_DIV, 0, interval);
}

static uint64_t minimum(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MIN, interval);
}

static uint64_t maximum(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MAX, interval);
}

static uint64_t minimum_number(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MIN_NUMBER, interval);
}

static uint64_t maximum_number(unsigned interval)
{
    return all_pairs(FP_OP_EXTREMUM, FP_MAX_NUMBER, interval);
}

static uint64_t compare(unsigned interval)
{
    return all_pairs(FP_OP_COMPARE, 0, interval);
}

ANY_X86 int main(int argc, char **argv)
{
    static const Part parts[] = {
        {"add", add},        {"sub", subtract}, {"mul", multiply},         {"div", divide},
        {"min", minimum},    {"max", maximum},  {"minnm", minimum_number}, {"maxnm", maximum_number},
        {"compare", compare}};
    return run_part(parts, COUNT(parts), argc, argv);
}
