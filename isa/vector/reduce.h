/* Integer comparisons, and the minima, maxima and sums that are taken between, within and across vectors. */
#pragma once

#include "isa/vector/integer_lanes.h"

typedef enum Relation { LANE_GT, LANE_GE, LANE_EQ, LANE_LE, LANE_LT, LANE_SHARES_BITS } Relation;
typedef enum Fold { FOLD_MAX, FOLD_MIN, FOLD_SUM } Fold;

INLINE bool lanes_are_related(int128 x, int128 y, Relation relation)
{
    switch (relation) {
    case LANE_GT: return x > y;
    case LANE_GE: return x >= y;
    case LANE_EQ: return x == y;
    case LANE_LE: return x <= y;
    case LANE_LT: return x < y;
    default: return (x & y) != 0;
    }
}

/* Only sums are ever taken of 64-bit lanes. */
INLINE int64_t fold_lanes(int64_t x, int64_t y, Fold fold)
{
    return fold == FOLD_SUM ? (int64_t)((uint64_t)x + (uint64_t)y) : (x > y) == (fold == FOLD_MAX) ? x : y;
}

INLINE int64_t fold_pair(const Vec *vec, unsigned pair, Fold fold, Form f)
{
    return fold_lanes(lane(vec, 2 * pair, f), lane(vec, 2 * pair + 1, f), fold);
}

COMPACT void vector_compare(Cpu *cpu, const Op *op, Form f, Relation relation, bool with_zero)
{
    Vec x = read_vec(cpu, op->n, f), y = with_zero ? (Vec){0} : read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, -lanes_are_related(exact_lane(&x, i, f), exact_lane(&y, i, f), relation), f);
    write_vec(cpu, op->d, result, f);
}

OPERATION void vector_min_max(Cpu *cpu, const Op *op, Form f, Fold fold)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, fold_lanes(lane(&x, i, f), lane(&y, i, f), fold), f);
    write_vec(cpu, op->d, result, f);
}

OPERATION void vector_pairwise(Cpu *cpu, const Op *op, Form f, Fold fold)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes / 2u; i++) {
        set_lane(&result, i, fold_pair(&x, i, fold, f), f);
        set_lane(&result, f.lanes / 2 + i, fold_pair(&y, i, fold, f), f);
    }
    write_vec(cpu, op->d, result, f);
}

COMPACT void vector_add_pairs_long(Cpu *cpu, const Op *op, Form f, Into into)
{
    Form out = arranged(f, f.size + 1, f.lanes / 2);
    Vec x = read_vec(cpu, op->n, f), result = read_accumulator(cpu, op, into, out);
    for (unsigned i = 0; i < out.lanes; i++)
        set_lane(&result, i, accumulate_lane(lane(&result, i, out), fold_pair(&x, i, FOLD_SUM, f), into),
                 out);
    write_vec(cpu, op->d, result, out);
}

COMPACT void vector_across(Cpu *cpu, const Op *op, Form f, Fold fold, bool widen)
{
    Vec x = read_vec(cpu, op->n, f);
    int64_t result = lane(&x, 0, f);
    for (unsigned i = 1; i < f.lanes; i++)
        result = fold_lanes(result, lane(&x, i, f), fold);
    write_scalar(cpu, op->d, result, widened_if(widen, f));
}
