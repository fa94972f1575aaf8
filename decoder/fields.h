/* Functions that any table's expressions may use, besides those of fp/base.h. */
#pragma once

#include "decoder/decoder.h"

INLINE int count_bits(uint64_t value)
{
    return __builtin_popcountll(value);
}

INLINE bool in_it_block(const Insn *insn)
{
    return (insn->it_state & 0xf) != 0;
}

INLINE bool in_it_block_not_last(const Insn *insn)
{
    return (insn->it_state & 0x7) != 0;
}
