/* Every pair of halves through each binary host kernel, against the reference, with FZ16 clear and set. */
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
        case FP_OP_COMPARE: batch->want[lane] = fp_compare(FP_HALF, x, y, true, &env); break;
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

INLINE uint64_t all_pairs(FpOperation operation, FpExtremum which, unsigned interval)
{
    FpCall call = {operation, FP_HALF, FP_HALF, .operand_count = 2, .which = which};
    FpEnv flushing = {.flush_half = true};
    Batch batch = {0};
    uint64_t count = 0;
    for (unsigned x = 0; x < 0x10000; x += interval) {
        for (unsigned y = 0; y < 0x10000; y += 8, count += 8) {
            for (unsigned lane = 0; lane < 8; lane++) {
                batch.operands[0][lane] = x;
                batch.operands[1][lane] = y + lane;
            }
            ask_reference(call, (FpEnv){0}, &batch);
            check_kernels(call, (FpEnv){0}, &batch);
            if (flushing_matters(call, &batch)) {
                ask_reference(call, flushing, &batch);
                check_kernels(call, flushing, &batch);
            } else {
                check_kernel(call, flushing, &batch, 0, 8);
            }
        }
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
    return all_pairs(FP_OP_EXTREMUM, FP_MAX_NUMBER, interval);
}

static uint64_t compare(unsigned interval)
{
    return all_pairs(FP_OP_COMPARE, 0, interval);
}

ANY_X86 int main(int argc, char **argv)
{
    static const Part parts[] = {{"add", add},     {"sub", subtract}, {"mul", multiply},   {"div", divide},
                                 {"min", minimum}, {"max", maximum},  {"compare", compare}};
    return run_part(parts, COUNT(parts), argc, argv);
}
