#include "halfstep/mistakes.h"

#include "sim/core/machine.h"

static void take_controls(FpEnv *env, FpEnv from)
{
    from.flags = env->flags;
    *env = from;
}

static void inject_fault(FpEnv *env, HalfstepMistake mistake, FpEnv scalar)
{
    switch (mistake) {
    case HALFSTEP_SWAP_FUSED_AND_CHAINED: env->injected_faults = FP_FAULT_SWAP_FUSED_AND_CHAINED; break;
    case HALFSTEP_ROUND_TWICE: env->injected_faults = FP_FAULT_DOUBLE_ROUNDING; break;
    case HALFSTEP_TININESS_AFTER_ROUNDING: env->injected_faults = FP_FAULT_TININESS_AFTER_ROUNDING; break;
    case HALFSTEP_LAST_NAN_WINS: env->injected_faults = FP_FAULT_NAN_ORDER; break;
    case HALFSTEP_FIRST_NAN_WINS: env->injected_faults = FP_FAULT_FIRST_NAN_WINS; break;
    case HALFSTEP_SWAP_MIN_AND_MINNM: env->injected_faults = FP_FAULT_SWAP_MIN_AND_MINNM; break;
    case HALFSTEP_ROUND_TO_NEAREST: env->rounding = FP_TO_NEAREST; break;
    case HALFSTEP_ROUND_UP: env->rounding = FP_TO_PLUS_INFINITY; break;
    case HALFSTEP_ROUND_DOWN: env->rounding = FP_TO_MINUS_INFINITY; break;
    case HALFSTEP_ROUND_TO_ZERO: env->rounding = FP_TO_ZERO; break;
    case HALFSTEP_ROUND_TIES_AWAY: env->rounding = FP_TIES_AWAY; break;
    case HALFSTEP_INVERT_FZ: env->flush = !env->flush; break;
    case HALFSTEP_INVERT_FZ16: env->flush_half = !env->flush_half; break;
    case HALFSTEP_INVERT_DN: env->default_nan = !env->default_nan; break;
    case HALFSTEP_INVERT_AHP: env->alternative_half = !env->alternative_half; break;
    case HALFSTEP_SIMD_OBEYS_FPSCR: take_controls(env, scalar); break;
    }
}

HalfstepStop halfstep_evaluate_mistakenly(HalfstepMachine *machine, uint32_t opcode, HalfstepMistake mistake)
{
    Registers *regs = &machine->cpu.regs;
    FpEnv fp = regs->fp, neon = regs->neon;
    inject_fault(&regs->fp, mistake, fp);
    inject_fault(&regs->neon, mistake, fp);
    HalfstepStop stop = halfstep_evaluate(machine, opcode);
    if (!machine->stepper.last_step.wrote_fpcr) {
        take_controls(&regs->fp, fp);
        take_controls(&regs->neon, neon);
    }
    regs->fp.injected_faults = regs->neon.injected_faults = 0;
    return stop;
}
