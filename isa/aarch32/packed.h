/* The halfwords and bytes of an AArch32 register, and the Q flag. */
#pragma once

#include "isa/integer/operand.h"

/* Part `position` of a word that is divided into parts of `width` bits, extended as f.sign says. */
INLINE int32_t word_part(uint32_t word, unsigned position, unsigned width, Form f)
{
    uint32_t part = word >> position * width & ones(width);
    return f.sign ? sign_extend(part, width) : part;
}

INLINE uint32_t as_word_part(uint32_t value, unsigned position, unsigned width)
{
    return (value & ones(width)) << position * width;
}

/* The nearest value that fits in `width` bits, as f.sign says. */
INLINE int64_t nearest_in_width(int64_t value, unsigned width, Form f)
{
    int64_t highest = (INT64_C(1) << (width - f.sign)) - 1, lowest = f.sign ? ~highest : 0;
    return value > highest ? highest : value < lowest ? lowest : value;
}

INLINE void set_q_if(Cpu *cpu, bool overflowed, Form f)
{
    if (overflowed)
        note_pstate_write(cpu, f);
    /* Since Q is sticky, the host predicts both branches, where an OR would wait for the one before. */
    if (!cpu->regs.q && UNLIKELY(overflowed))
        cpu->regs.q = true;
}
