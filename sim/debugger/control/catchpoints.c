#include "sim/debugger/control/catchpoints.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "halfstep/explain.h"
#include "halfstep/system.h"
#include "sim/debugger/control/fp_events.h"
#include "sim/frontend/instructions.h"
#include "sim/frontend/pstate.h"

static unsigned events_of(const HalfstepFpOperation *operation)
{
    bool fusion_matters = operation->is_multiply_add && operation->other_form != operation->result;
    return operation->raised | (operation->made_nan ? FP_EVENT_NAN : 0) |
           (operation->made_infinity ? FP_EVENT_INFINITY : 0) | (fusion_matters ? FP_EVENT_FUSION : 0);
}

static void print_result(FILE *stream, unsigned size, uint64_t bits)
{
    char text[VALUE_TEXT_SIZE];
    fprintf(stream, "0x%0*" PRIx64 " = %s", 2 * size, bits,
            value_describe((ValueType){VALUE_FLOAT, size}, bits, text));
}

static void print_operation(FILE *stream, const HalfstepFpOperation *operation, unsigned wanted)
{
    fprintf(stream, "  lane %u", operation->lane);
    if (operation->result_size) {
        fputs(" gives ", stream);
        print_result(stream, operation->result_size, operation->result);
    }
    if (operation->raised) {
        fputs(operation->result_size ? " and raises " : " raises ", stream);
        print_fp_events(stream, operation->raised);
    }
    if (events_of(operation) & wanted & FP_EVENT_FUSION) {
        fprintf(stream, "; %s it would give ", operation->is_fused ? "chained" : "fused");
        print_result(stream, operation->result_size, operation->other_form);
    }
    fputc('\n', stream);
}

bool fp_catchpoint_is_hit(HalfstepMachine *machine, const StopPoint *point, const HalfstepStep *step,
                          Hit *hit)
{
    size_t count, length;
    const HalfstepFpOperation *operations = halfstep_last_fp_operations(machine, &count);
    unsigned events = step->fp_raised;
    for (size_t i = 0; i < count; i++)
        events |= events_of(&operations[i]);
    if (!(events & point->fp_events))
        return false;
    *hit = (Hit){0};
    FILE *stream = open_memstream(&hit->detail, &length);
    for (size_t i = 0; stream && i < count; i++)
        if (events_of(&operations[i]) & point->fp_events)
            print_operation(stream, &operations[i], point->fp_events);
    if (stream)
        fclose(stream);
    return true;
}

bool exception_catchpoint_is_hit(HalfstepMachine *machine, const StopPoint *point, const HalfstepStep *step,
                                 Hit *hit)
{
    if (!step->exception || (point->text && fnmatch(point->text, step->exception, FNM_CASEFOLD) != 0))
        return false;
    uint64_t address;
    const char *cause = halfstep_exception_cause(machine, &address);
    *hit = (Hit){.cause = instruction_of_step(step)};
    if (asprintf(&hit->detail, "  %s%s%s\n", step->exception, cause ? ": " : "", cause ? cause : "") < 0)
        hit->detail = NULL;
    return true;
}

/* The pattern may cover the whole text, the mnemonic, or the mnemonic less its data types. */
static bool instruction_matches(const char *pattern, char *text)
{
    for (const char *end = "\n ."; *end; end++) {
        *strchrnul(text, *end) = '\0';
        if (fnmatch(pattern, text, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

bool instruction_catchpoint_is_hit(HalfstepMachine *machine, const StopPoint *point)
{
    uint32_t state = halfstep_get(machine, HALFSTEP_PSTATE) & (PSTATE_IT | PSTATE_T | PSTATE_AARCH32);
    /* The low bit keeps an empty slot from matching. */
    Mismatch next = {halfstep_get(machine, HALFSTEP_PC), 0, state | 1}, *slot = NULL;
    if (point->mismatches && halfstep_read_memory(machine, next.address, &next.word, sizeof next.word))
        slot = &point->mismatches[next.address / 2 % REMEMBERED_MISMATCHES];
    if (slot && memcmp(slot, &next, sizeof next) == 0)
        return false;
    HalfstepInstruction insn;
    bool matches = fetch_at_pc(machine, &insn) && instruction_matches(point->text, insn.text);
    if (slot && !matches)
        *slot = next;
    return matches;
}
