/* Floating-point multiply-accumulate, fused and chained, scalar and vector. */
#pragma once

#include "isa/vector/lanes.h"

/* d = a + n * m, negated and rounded as the FP_MAC_ bits of `how` say. */
OPERATION void fp_multiply_add(Cpu *cpu, const Op *op, Form f, unsigned how, bool by_element)
{
    Vec addend = read_vec(cpu, op->a, f), x = read_vec(cpu, op->n, f), y = {0}, result = {0};
    uint64_t element = by_element ? read_lane(cpu, op->m, op->index, f) : 0;
    if (!by_element)
        y = read_vec(cpu, op->m, f);
    for (unsigned i = 0; i < f.lanes; i++) {
        uint64_t factor = by_element ? element : (uint64_t)lane(&y, i, f);
        set_lane(&result, i,
                 fp_mul_add(f.size, lane(&addend, i, f), lane(&x, i, f), factor, how, fp_env(cpu, i, f)), f);
    }
    write_vec(cpu, op->d, result, f);
}
