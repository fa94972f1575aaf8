#include "sim/core/step_events.h"

#include "decoder/description.h"
#include "isa/system/exceptions/exceptions.h"
#include "isa/system/registers/pmu.h"

static unsigned branch_events(const StepEffects *effects, HalfstepClassSet classes)
{
    if (!bit(classes, HALFSTEP_CLASS_BRANCH))
        return 0;
    unsigned events = bit(classes, HALFSTEP_CLASS_INDIRECT) ? STEP_IS_INDIRECT_BRANCH : STEP_IS_DIRECT_BRANCH;
    if (!effects->branched)
        return events;
    return events | STEP_WRITES_PC | (bit(classes, HALFSTEP_CLASS_RETURN) ? STEP_RETURNS : 0) |
           (bit(classes, HALFSTEP_CLASS_EXCEPTION_RETURN) ? STEP_RETURNS_FROM_EXCEPTION : 0);
}

/* A transfer of FP registers counts as a load, a store or a system access, and not as FP. */
static unsigned data_events(const Insn *insn, HalfstepClassSet classes)
{
    unsigned events = (bit(classes, HALFSTEP_CLASS_LOAD) ? STEP_LOADS : 0) |
                      (bit(classes, HALFSTEP_CLASS_STORE) ? STEP_STORES : 0);
    if (events || !insn->uses_fp || bit(classes, HALFSTEP_CLASS_SYSTEM_READ) ||
        bit(classes, HALFSTEP_CLASS_SYSTEM_WRITE))
        return events;
    return is_advanced_simd(insn) ? STEP_COMPUTES_SIMD : STEP_COMPUTES_FP;
}

unsigned events_of_step(const Cpu *cpu, const Insn *insn)
{
    const StepEffects *effects = &cpu->effects;
    if (effects->exception)
        return STEP_TAKES_EXCEPTION | (is_call(cpu->sys.latest.kind) ? STEP_RETIRES : 0);
    if (!cpu->sys.pmu.needs_slow_path || insn->entry < 0)
        return STEP_RETIRES;
    HalfstepClassSet classes = classify(insn);
    return STEP_RETIRES | branch_events(effects, classes) |
           (effects->skipped ? 0 : data_events(insn, classes));
}
