#include "sim/core/explain/transcript.h"

#include <stdlib.h>

#include "sim/core/machine.h"

static bool gives_float(FpOperation operation)
{
    return operation != FP_OP_COMPARE && operation != FP_OP_TO_FIXED && operation != FP_OP_TO_JAVASCRIPT_INT;
}

static unsigned operand_kinds(const Calculation *calculation)
{
    unsigned kinds = 0;
    for (unsigned i = 0; i < calculation->event_count; i++) {
        const FpEvent *event = &calculation->events[i];
        if (event->kind == FP_EVENT_OPERAND && event->operand.position != FP_INTERMEDIATE)
            kinds |= event->operand.kind;
    }
    return kinds;
}

static uint64_t other_form(const Calculation *calculation)
{
    const FpCall *call = &calculation->call;
    FpEnv env = calculation->env;
    env.listener = NULL;
    return fp_mul_add(call->format, call->operands[0], call->operands[1], call->operands[2],
                      call->how ^ FP_MAC_CHAINED, &env);
}

static HalfstepFpOperation summarise(const Calculation *calculation, const FpEvent *end)
{
    const FpCall *call = &calculation->call;
    HalfstepFpOperation summary = {.lane = end->lane, .raised = end->end.flags, .result = end->end.result};
    if (!gives_float(call->operation))
        return summary;
    ValueType type = type_of_format(call->result_format);
    summary.result_size = type.size;
    FloatClass class = is_alternative_half(calculation, call->result_format)
                           ? FLOAT_NORMAL
                           : float_class(type, summary.result);
    if (class >= FLOAT_INFINITY) {
        unsigned kinds = operand_kinds(calculation);
        summary.made_nan = class != FLOAT_INFINITY && !(kinds & (FP_KIND_QUIET_NAN | FP_KIND_SIGNALLING_NAN));
        summary.made_infinity = class == FLOAT_INFINITY && !(kinds & FP_KIND_INFINITY);
    }
    if (call->operation == FP_OP_MUL_ADD) {
        summary.is_multiply_add = true;
        summary.is_fused = !(call->how & FP_MAC_CHAINED);
        summary.other_form = other_form(calculation);
    }
    return summary;
}

static void hear(FpListener *listener, const FpEvent *event)
{
    Transcript *transcript = (Transcript *)listener;
    if (transcript->count == MAX_FP_CALLS)
        return;
    Calculation *calculation = &transcript->calculations[transcript->count];
    if (event->kind == FP_EVENT_BEGIN) {
        calculation->call = *event->call;
        calculation->env = *event->env;
        calculation->event_count = 0;
    } else if (event->kind == FP_EVENT_END) {
        transcript->summaries[transcript->count++] = summarise(calculation, event);
    } else if (calculation->event_count < MAX_FP_EVENTS) {
        calculation->events[calculation->event_count++] = *event;
    }
}

void transcript_begin(Transcript *transcript, Registers *regs)
{
    transcript->listener.hear = hear;
    transcript->count = 0;
    regs->fp.listener = regs->neon.listener = &transcript->listener;
}

void transcript_end(Registers *regs)
{
    regs->fp.listener = regs->neon.listener = NULL;
}

bool halfstep_record_fp_operations(HalfstepMachine *machine, bool enable)
{
    if (!enable) {
        free(machine->transcript);
        machine->transcript = NULL;
    } else if (!machine->transcript && !(machine->transcript = calloc(1, sizeof(Transcript)))) {
        return machine_fail(machine, "the host is out of memory");
    }
    return true;
}

const HalfstepFpOperation *halfstep_last_fp_operations(const HalfstepMachine *machine, size_t *count)
{
    *count = machine->transcript ? machine->transcript->count : 0;
    return machine->transcript ? machine->transcript->summaries : NULL;
}
