/* Accessors for the general registers and the flags. On the slow path they record what they touch. */
#pragma once

#include "isa/host_flags.h"
#include "isa/operation.h"

INLINE unsigned reg_bits(Form f)
{
    return f.sf ? 64 : 32;
}

INLINE uint64_t to_reg_width(uint64_t value, Form f)
{
    return f.sf ? value : (uint32_t)value;
}

INLINE int64_t signed_reg_value(uint64_t value, Form f)
{
    return f.sf ? (int64_t)value : (int32_t)value;
}

/* All 64 bits, whatever f.sf says. */
INLINE uint64_t read_x(Cpu *cpu, unsigned slot, Form f)
{
    if (f.slow_path)
        cpu->effects.general_read |= UINT64_C(1) << slot;
    return *general_register(cpu, slot);
}

INLINE void write_x(Cpu *cpu, unsigned slot, uint64_t value, Form f)
{
    if (f.slow_path)
        cpu->effects.general_written |= UINT64_C(1) << slot;
    *general_register(cpu, slot) = value;
}

INLINE uint64_t read_reg(Cpu *cpu, unsigned slot, Form f)
{
    return to_reg_width(read_x(cpu, slot, f), f);
}

INLINE void write_reg(Cpu *cpu, unsigned slot, uint64_t value, Form f)
{
    write_x(cpu, slot, to_reg_width(value, f), f);
}

/* Call this on changing Q, GE or any other part of PSTATE directly. */
INLINE void note_pstate_write(Cpu *cpu, Form f)
{
    if (f.slow_path)
        cpu->effects.wrote_pstate = true;
}

INLINE uint8_t nz_of(uint64_t result, Form f)
{
    if (HAS_HOST_FLAGS && !f.slow_path)
        return host_nz(result, f.sf);
    return (signed_reg_value(result, f) < 0) * NZ_NEGATIVE | (to_reg_width(result, f) == 0) * NZ_ZERO;
}

INLINE void write_nz(Cpu *cpu, uint64_t result, Form f)
{
    note_pstate_write(cpu, f);
    cpu->regs.flags.nz = nz_of(result, f);
}

INLINE void write_flags(Cpu *cpu, Flags flags, Form f)
{
    note_pstate_write(cpu, f);
    cpu->regs.flags.nz = flags.nz;
    cpu->regs.flags.c = flags.c;
    cpu->regs.flags.v = flags.v;
}

/* ConditionHolds */
INLINE bool condition_holds(const Cpu *cpu, Condition condition)
{
    const Flags *flags = &cpu->regs.flags;
    bool holds;
    switch (condition & ~1u) {
    case COND_EQ: holds = flags->nz & NZ_ZERO; break;
    case COND_CS: holds = flags->c; break;
    case COND_MI: holds = flags->nz & NZ_NEGATIVE; break;
    case COND_VS: holds = flags->v; break;
    case COND_HI: holds = flags->c * NZ_ZERO & ~flags->nz; break;
    case COND_GE: holds = flags->nz / NZ_NEGATIVE == flags->v; break;
    case COND_GT: holds = flags->nz / NZ_ZERO == 2 * flags->v; break;
    default: return true;
    }
    return holds != (condition & 1);
}
