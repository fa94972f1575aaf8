/* What the functions that follow an operation share. Each is called once the lookahead has taken the step,
 * while the Bounds are still those from before it. It takes its inputs, and then gives its outputs. */
#pragma once

#include "isa/integer/operand.h"
#include "isa/parameters.h"
#include "sim/core/busy_wait/bounds.h"

typedef struct Follower {
    const Operation *operation;
    void (*follow)(Bounds *b, const Insn *insn, unsigned bits);
} Follower;

/* The list ends with nulls. */
extern const Follower arithmetic_followers[];

/* As read_operand(). */
Range operand_range(Bounds *b, const Op *op, Source source, unsigned bits);

/* What the lookahead has, which is the value at one moment of the stretch. */
static inline uint64_t actual(const Bounds *b, unsigned slot)
{
    const Registers *regs = &b->cpu->regs;
    return slot < FLAG_N ? regs->x[slot] : bit(pack_flags(regs->flags), FLAG_V - slot);
}

static inline Range input(Bounds *b, unsigned slot, unsigned bits)
{
    const Bounded *value = &b->slots[slot];
    b->input_varies |= varies(value->range);
    b->input_age = value->age > b->input_age ? value->age : b->input_age;
    return range_field(value->range, 0, bits);
}

static inline void require(Bounds *b, bool condition)
{
    b->is_lost |= !condition;
}

static inline uint64_t constant_input(Bounds *b, unsigned slot)
{
    require(b, !varies(b->slots[slot].range));
    return b->slots[slot].range.low;
}

static inline void set_slot(Bounds *b, unsigned slot, Bounded value)
{
    require(b, actual(b, slot) >= value.range.low && actual(b, slot) <= value.range.high);
    b->slots[slot] = (Bounded){value.range, varies(value.range) ? value.age : 0};
}

static inline void output_constant(Bounds *b, unsigned slot)
{
    b->slots[slot] = (Bounded){.range = exactly(actual(b, slot))};
}

static inline void output(Bounds *b, unsigned slot, Range range)
{
    if (b->input_varies)
        set_slot(b, slot, (Bounded){range, b->input_age});
    else
        output_constant(b, slot);
}

static inline void output_nz(Bounds *b, Range result, unsigned bits)
{
    output(b, FLAG_N, range_field(result, bits - 1, 1));
    output(b, FLAG_Z, range_is_zero(result));
}

/* ConditionHolds, which must not depend on the time. */
static inline bool decide(Bounds *b, Condition condition)
{
    bool holds;
    switch (condition & ~1u) {
    case COND_EQ: holds = constant_input(b, FLAG_Z); break;
    case COND_CS: holds = constant_input(b, FLAG_C); break;
    case COND_MI: holds = constant_input(b, FLAG_N); break;
    case COND_VS: holds = constant_input(b, FLAG_V); break;
    case COND_HI: holds = constant_input(b, FLAG_C) && !constant_input(b, FLAG_Z); break;
    case COND_GE: holds = decide(b, COND_MI) == decide(b, COND_VS); break;
    case COND_GT: holds = decide(b, COND_GE) && decide(b, COND_NE); break;
    default: return true;
    }
    return holds != (condition & 1);
}
