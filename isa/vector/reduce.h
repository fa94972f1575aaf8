/* Integer comparisons, and the minima, maxima and sums that are taken between, within and across vectors. */
#pragma once

#include "isa/vector/integer_lanes.h"

typedef enum Relation { LANE_GT, LANE_GE, LANE_EQ, LANE_LE, LANE_LT, LANE_SHARES_BITS } Relation;
typedef enum Reduce { REDUCE_MAX, REDUCE_MIN, REDUCE_SUM } Reduce;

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
INLINE int64_t reduce_lanes(int64_t x, int64_t y, Reduce reduce)
{
    return reduce == REDUCE_SUM                ? (int64_t)((uint64_t)x + (uint64_t)y)
           : (x > y) == (reduce == REDUCE_MAX) ? x
                                               : y;
}

INLINE int64_t reduce_pair(const Vec *vec, unsigned pair, Reduce reduce, Form f)
{
    return reduce_lanes(lane(vec, 2 * pair, f), lane(vec, 2 * pair + 1, f), reduce);
}

UNSPECIALISED void vector_compare(Cpu *cpu, const Op *op, Form f, Relation relation, bool with_zero)
{
    Vec x = read_vec(cpu, op->n, f), y = with_zero ? (Vec){0} : read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, -lanes_are_related(exact_lane(&x, i, f), exact_lane(&y, i, f), relation), f);
    write_vec(cpu, op->d, result, f);
}

OPERATION void vector_min_max(Cpu *cpu, const Op *op, Form f, Reduce reduce)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes; i++)
        set_lane(&result, i, reduce_lanes(lane(&x, i, f), lane(&y, i, f), reduce), f);
    write_vec(cpu, op->d, result, f);
}

OPERATION void vector_pairwise(Cpu *cpu, const Op *op, Form f, Reduce reduce)
{
    Vec x = read_vec(cpu, op->n, f), y = read_vec(cpu, op->m, f), result = {0};
    for (unsigned i = 0; i < f.lanes / 2u; i++) {
        set_lane(&result, i, reduce_pair(&x, i, reduce, f), f);
        set_lane(&result, f.lanes / 2 + i, reduce_pair(&y, i, reduce, f), f);
    }
    write_vec(cpu, op->d, result, f);
}

UNSPECIALISED void vector_add_pairs_long(Cpu *cpu, const Op *op, Form f, Accumulate accumulate)
{
    Form out = arranged(f, f.size + 1, f.lanes / 2);
    Vec x = read_vec(cpu, op->n, f), result = read_accumulator(cpu, op, accumulate, out);
    for (unsigned i = 0; i < out.lanes; i++)
        set_lane(&result, i,
                 accumulate_lane(lane(&result, i, out), reduce_pair(&x, i, REDUCE_SUM, f), accumulate), out);
    write_vec(cpu, op->d, result, out);
}

UNSPECIALISED void vector_across(Cpu *cpu, const Op *op, Form f, Reduce reduce, bool widen)
{
    Vec x = read_vec(cpu, op->n, f);
    int64_t result = lane(&x, 0, f);
    for (unsigned i = 1; i < f.lanes; i++)
        result = reduce_lanes(result, lane(&x, i, f), reduce);
    write_scalar(cpu, op->d, result, widened_if(widen, f));
}
