/* How floating-point operations find their operands and their rounding mode. */
#pragma once

#include "fp/format.h"
#include "isa/vector/lanes.h"

/* What meets in lane i of an operation with two operands. */
typedef enum FpPairing {
    FP_LANEWISE,     /* n[i] and m[i] */
    FP_BY_ELEMENT,   /* n[i] and m[index] */
    FP_PAIRWISE,     /* lanes 2i and 2i + 1 of n followed by m */
    FP_AGAINST_ZERO, /* n[i] and +0 */
    FP_ZERO_AGAINST, /* +0 and n[i] */
} FpPairing;

typedef struct FpOperands {
    Vec x, y;
} FpOperands;

INLINE FpOperands read_fp_operands(Cpu *cpu, const Op *op, FpPairing pairing, Form f)
{
    Vec n = read_vec(cpu, op->n, f);
    FpOperands in = {0};
    switch (pairing) {
    case FP_LANEWISE: return (FpOperands){n, read_vec(cpu, op->m, f)};
    case FP_AGAINST_ZERO: return (FpOperands){.x = n};
    case FP_ZERO_AGAINST: return (FpOperands){.y = n};
    case FP_BY_ELEMENT: {
        uint64_t element = read_lane(cpu, op->m, op->index, f);
        for (unsigned i = 0; i < f.lanes; i++)
            set_lane(&in.y, i, element, f);
        return (FpOperands){n, in.y};
    }
    default: {
        Vec m = read_vec(cpu, op->m, f);
        for (unsigned i = 0, half = f.lanes / 2; i < half; i++) {
            set_lane(&in.x, i, lane(&n, 2 * i, f), f);
            set_lane(&in.y, i, lane(&n, 2 * i + 1, f), f);
            set_lane(&in.x, half + i, lane(&m, 2 * i, f), f);
            set_lane(&in.y, half + i, lane(&m, 2 * i + 1, f), f);
        }
        return in;
    }
    }
}

/* The bits of a lane, whatever f.sign says. */
INLINE uint64_t fp_lane(const Vec *vec, unsigned i, Form f)
{
    f.sign = false;
    return lane(vec, i, f);
}

/* In op->rounding, this stands for the rounding mode that FPCR gives. */
enum { FP_AS_CONTROLLED = 7 };

INLINE FpRounding chosen_rounding(const Op *op, const FpEnv *env)
{
    return op->rounding == FP_AS_CONTROLLED ? env->rounding : op->rounding;
}
