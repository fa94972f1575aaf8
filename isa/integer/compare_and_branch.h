/* The one pair of instructions that the block builder makes one op. */
#pragma once

#include "isa/integer/arithmetic.h"
#include "isa/integer/branch.h"

/* What condition_holds() would say of the flags of a - b, for a condition that compares the two. */
INLINE bool comparison_holds(uint64_t a, uint64_t b, Condition condition, Form f)
{
    bool holds;
    switch (condition & ~1u) {
    case COND_EQ: holds = f.sf ? a == b : (uint32_t)a == (uint32_t)b; break;
    case COND_CS: holds = f.sf ? a >= b : (uint32_t)a >= (uint32_t)b; break;
    case COND_HI: holds = f.sf ? a > b : (uint32_t)a > (uint32_t)b; break;
    case COND_GE: holds = signed_reg_value(a, f) >= signed_reg_value(b, f); break;
    default: holds = signed_reg_value(a, f) > signed_reg_value(b, f);
    }
    return holds != (condition & 1);
}

/* CMP or SUBS, and then B.cond. The host finds out sooner that it has mispredicted the branch if it need not
 * wait for the flags to be stored and loaded again. */
BRANCH const Op *compare_and_branch(Cpu *cpu, const Op *op, Form f, Source source, bool compare,
                                    Condition condition)
{
    uint64_t a = read_x(cpu, op->n, f), b = read_operand(cpu, op, source, f).value;
    write_flags(cpu, flags_of_comparison(a, b, f), f);
    if (!compare)
        write_reg(cpu, op->d, a - b, f);
    prepare_to_branch(op);
    return jump_if(cpu, op, comparison_holds(a, b, condition, f), f);
}
