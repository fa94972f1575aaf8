#include "sim/debugger/control/changes.h"

#include <stdio.h>
#include <string.h>

#include "halfstep/explain.h"
#include "sim/frontend/instructions.h"
#include "sim/frontend/text.h"
#include "sim/trace/check/lanes.h"

enum { LOOK_AHEAD = 32 };

void changes_begin(Changes *changes, HalfstepMachine *machine)
{
    *changes = (Changes){.first_step = halfstep_step_count(machine)};
    core_state_read(&changes->before, machine);
}

static bool only_moves(const char *text)
{
    static const char *const prefixes[] = {"ld",  "mov", "dup", "ins", "ext", "zip",  "uzp",
                                           "trn", "rev", "tb",  "pop", "swp", "fmov", NULL};
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (starts_with(text + (*text == 'v'), *prefix))
            return true;
    return false;
}

/* "ldr q0" says nothing of lanes, but an instruction that soon uses v0 does. 0 if there is none. */
static unsigned lane_size_ahead(HalfstepMachine *machine, uint64_t address, int number)
{
    char name[16];
    snprintf(name, sizeof name, " v%d.", number);
    HalfstepInstruction insn = {.isa = HALFSTEP_A64, .address = address};
    for (int i = 0; i < LOOK_AHEAD && halfstep_fetch(machine, &insn); i++, insn.address += 4)
        if (strstr(insn.text, name))
            return input_lane_type(&insn, HALFSTEP_V0 + number).size;
    return 0;
}

static Arrangement arrangement_of(HalfstepMachine *machine, const HalfstepStep *step, int number,
                                  unsigned last_size)
{
    HalfstepInstruction insn = instruction_of_step(step);
    LaneType lanes = result_lane_type(&insn);
    const char *text = insn.text, *operand = text + strcspn(text, " ");
    operand += strspn(operand, " {");
    bool is_unsigned =
        text[0] == 'u' || strstr(text, ".u") || (lanes.size == 1 && text[0] != 's' && !strstr(text, ".s"));
    Arrangement arrangement = {.is_scalar = lanes.is_scalar, .only_moves = only_moves(text)};
    if (step->isa == HALFSTEP_A64) {
        if (*operand == 'q' && !(lanes.size = lane_size_ahead(machine, step->address, number)))
            lanes.size = last_size ? last_size : 4;
        unsigned used = step->lane_size * step->lane_count;
        arrangement.bytes = used == 8 && step->lane_size == lanes.size ? 8 : 16;
    } else {
        const char *list = strchr(text, '{');
        char letter = list && starts_with(text, "vld") ? list[1] : *operand;
        /* A single lane of a D register is best known by the S register that it is in. */
        const char *lane = strpbrk(list ? list : operand, "[,");
        if (lane && lane[0] == '[' && is_digit(lane[1]) && lanes.size > 1 &&
            (uint32_t)step->vector_written[0])
            letter = 's';
        arrangement.bytes = letter == 's' ? 4 : letter == 'd' ? 8 : 16;
        if (!memchr(text, '.', operand - text) && letter == 'd')
            lanes.size = 8;
        arrangement.is_scalar = letter == 's' || lanes.size == arrangement.bytes;
    }
    bool is_float = lanes.is_float || (arrangement.is_scalar && arrangement.only_moves && lanes.size > 1);
    ValueKind kind = is_float ? VALUE_FLOAT : is_unsigned ? VALUE_UNSIGNED : VALUE_SIGNED;
    /* Only conversions give BFloat16. The arithmetic accumulates in single precision. */
    if (starts_with(text, "bf") || strstr(text, ".bf16")) {
        kind = strstr(text, "cvt") ? VALUE_BFLOAT : VALUE_FLOAT;
        lanes.size = kind == VALUE_BFLOAT ? 2 : 4;
    }
    arrangement.lane = (ValueType){kind, lanes.size};
    return arrangement;
}

static void note_fp(Changes *changes, HalfstepMachine *machine, const HalfstepStep *step)
{
    size_t count = 0;
    const HalfstepFpOperation *operations = halfstep_last_fp_operations(machine, &count);
    changes->fp_raised = step->fp_raised;
    memset(changes->lanes_raising, 0, sizeof changes->lanes_raising);
    for (size_t i = 0; i < count && count > 1; i++)
        for (unsigned flag = 0; flag < 8; flag++)
            changes->lanes_raising[flag] |= (uint32_t)(operations[i].raised >> flag & 1)
                                            << operations[i].lane % 32;
}

void changes_note_step(Changes *changes, HalfstepMachine *machine, const HalfstepStep *step)
{
    changes->step_count++;
    changes->was_skipped = step->skipped;
    changes->exception = step->exception;
    changes->general_written = step->general_written;
    memcpy(changes->vector_written, step->vector_written, sizeof changes->vector_written);
    note_fp(changes, machine, step);
    for (int i = 0; i < VECTOR_COUNT; i++)
        if (vector_words(step->vector_written, HALFSTEP_V0 + i))
            changes->arrangements[i] = arrangement_of(machine, step, i, changes->arrangements[i].lane.size);
    for (unsigned i = 0; i < step->system_write_count; i++)
        if (changes->system_write_count < MAX_NOTED_SYSTEM_WRITES)
            changes->system_writes[changes->system_write_count++] = step->system_writes[i];
    for (unsigned i = 0; i < step->access_count; i++) {
        if (step->accesses[i].is_write && changes->write_count < MAX_NOTED_WRITES)
            changes->writes[changes->write_count++] = step->accesses[i];
        else if (step->accesses[i].is_write)
            changes->has_more_writes = true;
    }
}
