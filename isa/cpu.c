#include "isa/handler.h"

#include <stdarg.h>
#include <stdio.h>

#include "decoder/features.h"

enum {
    FPCR_FZ16 = 19,
    FPCR_RMODE = 22,
    FPCR_FZ = 24,
    FPCR_DN = 25,
    FPCR_AHP = 26,
    FPSR_QC = 27,
    FPSR_FLAGS = 0x9f
};

void cpu_halt(Cpu *cpu, HalfstepStuckReason reason, const char *format, ...)
{
    char message[sizeof cpu->stuck_message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cpu_halt_with(cpu, (HalfstepStuck){.reason = reason}, "%s", message);
}

void cpu_halt_with(Cpu *cpu, HalfstepStuck stuck, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cpu->stuck_message, sizeof cpu->stuck_message, format, arguments);
    va_end(arguments);
    cpu->stuck = stuck;
    cpu_abandon_step(cpu);
}

void cpu_abandon_step(Cpu *cpu)
{
    longjmp(cpu->loop_exit, LOOP_EXIT_HALT);
}

void cpu_exit_to_slow_path(Cpu *cpu, const Op *op)
{
    cpu->chain.op = op;
    longjmp(cpu->loop_exit, LOOP_EXIT_SLOW_PATH);
}

uint32_t cpu_fpcr(const Cpu *cpu)
{
    const FpEnv *fp = &cpu->regs.fp;
    return fp->flush_half << FPCR_FZ16 | fp->rounding << FPCR_RMODE | fp->flush << FPCR_FZ |
           fp->default_nan << FPCR_DN | fp->alternative_half << FPCR_AHP;
}

uint32_t cpu_fpsr(const Cpu *cpu)
{
    const Registers *regs = &cpu->regs;
    return (uint32_t)regs->fp_nzcv << 28 | regs->qc << FPSR_QC | regs->fp.flags | regs->neon.flags;
}

uint32_t cpu_fpscr(const Cpu *cpu)
{
    return cpu_fpcr(cpu) | cpu_fpsr(cpu);
}

/* Trapped exceptions and short vectors are not implemented, so their control bits read as zero. */
void cpu_set_fpcr(Cpu *cpu, uint32_t value)
{
    FpEnv *fp = &cpu->regs.fp, *neon = &cpu->regs.neon;
    fp->flush_half = neon->flush_half = bit(value, FPCR_FZ16) && bit(cpu->features, FEATURE_FP16);
    fp->alternative_half = neon->alternative_half = bit(value, FPCR_AHP);
    fp->rounding = bits(value, FPCR_RMODE + 1, FPCR_RMODE);
    fp->flush = bit(value, FPCR_FZ);
    fp->default_nan = bit(value, FPCR_DN);
    neon->rounding = FP_TO_NEAREST;
    neon->flush = neon->default_nan = true;
}

void cpu_set_fpsr(Cpu *cpu, uint32_t value)
{
    cpu->regs.fp_nzcv = value >> 28;
    cpu->regs.qc = bit(value, FPSR_QC);
    cpu->regs.fp.flags = cpu->regs.neon.flags = value & FPSR_FLAGS;
}

void cpu_set_fpscr(Cpu *cpu, uint32_t value)
{
    cpu_set_fpcr(cpu, value);
    cpu_set_fpsr(cpu, value);
}
