#include "sim/debugger/changes.h"

#include <inttypes.h>
#include <string.h>

#include "halfstep/explain.h"
#include "halfstep/system.h"
#include "sim/debugger/format.h"
#include "sim/debugger/location.h"
#include "sim/frontend/text.h"
#include "sim/trace/check/lanes.h"

enum { LOOK_AHEAD = 32 };
enum { NAME_WIDTH = 8, LINE_WIDTH = 100, MAX_STORE_LINES = 8, MAX_STORE_LINE_BYTES = 16 };

/* ---- Noting */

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

/* ---- Showing */

typedef struct Report {
    Session *session;
    const Changes *changes;
    CoreState now;
    bool is_a64;
    bool is_one_step; /* then what it wrote is shown even if the value is the same */
} Report;

static void start_line(const Report *report, const char *name)
{
    fputs("    ", stdout);
    print_styled(report->session, STYLE_NAME, "%-*s", NAME_WIDTH, name);
    putchar(' ');
}

static void show_transition(const Report *report, const char *name, const char *before, const char *after)
{
    start_line(report, name);
    if (!strcmp(before, after)) {
        printf("%s, as before\n", after);
        return;
    }
    printf("%s -> ", before);
    print_styled(report->session, STYLE_CHANGED, "%s", after);
    putchar('\n');
}

/* Addresses read best in hexadecimal alone, and small numbers need their decimal too. */
static void describe_general(const Report *report, uint64_t value, char *text, size_t size)
{
    int64_t number = report->is_a64 && value >> 32 ? (int64_t)value : (int32_t)value;
    HalfstepSymbol symbol;
    int length = snprintf(text, size, "0x%" PRIx64, value);
    if (halfstep_symbol_at(report->session->symbols, value, &symbol) && symbol.address == value &&
        value > 4096)
        snprintf(text + length, size - length, " <%s>", symbol.name);
    else if ((number < 0 || number > 9) && number > -1000000 && number < 1000000)
        snprintf(text + length, size - length, " (%" PRId64 ")", number);
}

static void show_general(const Report *report)
{
    int column = 0;
    for (int id = HALFSTEP_X0; id <= HALFSTEP_SP; id++) {
        const char *name = halfstep_register_name(report->session->machine, id);
        uint64_t old = report->changes->before.values[id], new = report->now.values[id];
        char before[80], after[80];
        if (!name || (old == new && !(report->is_one_step && report->changes->general_written >> id & 1)))
            continue;
        describe_general(report, old, before, sizeof before);
        describe_general(report, new, after, sizeof after);
        if (!report->changes->has_gaps) {
            show_transition(report, name, before, after);
            continue;
        }
        /* A call can change most of them. */
        int width = (int)(strlen(name) + strlen(after)) + 3;
        if (column == 0 || column + width > LINE_WIDTH)
            column = printf("%s  ", column ? "\n" : "");
        print_styled(report->session, STYLE_NAME, "  %s", name);
        printf("=%s", after);
        column += width;
    }
    fputs(column ? "\n" : "", stdout);
}

static void describe_lane(ValueType type, uint64_t bits, char *text, size_t size)
{
    char number[VALUE_TEXT_SIZE];
    bool is_subnormal = value_is_float(type) && float_class(type, bits) == FLOAT_SUBNORMAL;
    snprintf(text, size, "0x%0*" PRIx64 " (%s%s)", 2 * type.size, bits, value_format(type, bits, number),
             is_subnormal ? ", subnormal" : "");
}

static void show_scalar(const Report *report, const char *name, ValueType type, Bits old, Bits new)
{
    char before[2 * VALUE_TEXT_SIZE], after[2 * VALUE_TEXT_SIZE];
    describe_lane(type, lane_get(&old, type.size, 0), before, sizeof before);
    describe_lane(type, lane_get(&new, type.size, 0), after, sizeof after);
    show_transition(report, name, before, after);
}

typedef struct LaneRow {
    const char *label;
    char cells[MAX_VIEW_BYTES][VALUE_TEXT_SIZE];
} LaneRow;

/* A column for each lane, lane 0 first. The last row has the old values of the lanes that changed. */
static void show_lanes(const Report *report, const char *name, Arrangement arrangement, Bits old, Bits new)
{
    ValueType type = arrangement.lane, as_float = {VALUE_FLOAT, type.size};
    bool adds_float = arrangement.only_moves && !value_is_float(type) && (type.size == 2 || type.size == 4);
    LaneRow rows[4] = {
        {.label = "hex"}, {.label = value_type_name(type)}, {.label = value_type_name(as_float)}};
    LaneRow *was = &rows[2 + adds_float];
    unsigned count = arrangement.bytes / type.size;
    was->label = "was";
    for (unsigned i = 0; i < count; i++) {
        uint64_t before = lane_get(&old, type.size, i), after = lane_get(&new, type.size, i);
        snprintf(rows[0].cells[i], VALUE_TEXT_SIZE, "0x%0*" PRIx64, 2 * type.size, after);
        value_describe(type, after, rows[1].cells[i]);
        if (adds_float)
            value_format(as_float, after, rows[2].cells[i]);
        if (before == after)
            strcpy(was->cells[i], ".");
        else if (adds_float)
            snprintf(was->cells[i], VALUE_TEXT_SIZE, "0x%0*" PRIx64, 2 * type.size, before);
        else
            value_format(type, before, was->cells[i]);
    }
    for (LaneRow *row = rows; row <= was; row++) {
        start_line(report, row == rows ? name : "");
        fputs(row->label, stdout);
        for (unsigned i = 0; i < count; i++) {
            int width = 0;
            for (LaneRow *other = rows; other <= was; other++)
                width = (int)strlen(other->cells[i]) > width ? (int)strlen(other->cells[i]) : width;
            Style style = row == was ? STYLE_FAINT : strcmp(was->cells[i], ".") ? STYLE_CHANGED : STYLE_PLAIN;
            print_styled(report->session, style, "%*s", width + 2 + (i ? 0 : 3 - (int)strlen(row->label)),
                         row->cells[i]);
        }
        putchar('\n');
    }
}

/* For a register that changed out of sight. */
static Arrangement guess_arrangement(const Report *report, int number, Bits old, Bits new)
{
    Arrangement scalar = {{VALUE_FLOAT, 4}, report->is_a64 ? 16 : 4, .is_scalar = true, .only_moves = true};
    Bits value = new ? new : old;
    if (report->is_a64 ? value >> 64 : number >= 8)
        return (Arrangement){{VALUE_UNSIGNED, 4}, 16, .only_moves = true};
    if (report->is_a64)
        scalar.lane.size = value >> 32 ? 8 : value >> 16 ? 4 : 2;
    return scalar;
}

static void show_part(const Report *report, Arrangement arrangement, unsigned number, Bits old, Bits new)
{
    char name[24];
    ValueType type = arrangement.lane;
    char lane_letter = "bh?s???d"[type.size - 1];
    if (!report->is_a64 && arrangement.bytes == 4 && arrangement.only_moves &&
        looks_like_half(new ? new : old))
        type = (ValueType){VALUE_FLOAT, 2};
    /* VINS and VCVTT write the upper half of an S register. */
    if (!report->is_a64 && type.size == 2 && arrangement.bytes == 4 && (uint16_t)old == (uint16_t)new &&
        new >> 16)
        arrangement.is_scalar = false;
    if (!report->is_a64)
        snprintf(name, sizeof name, "%c%u.%s", "sd?q"[arrangement.bytes / 4 - 1], number,
                 value_type_name(type));
    else if (arrangement.is_scalar)
        snprintf(name, sizeof name, "%c%u", lane_letter, number);
    else
        snprintf(name, sizeof name, "v%u.%u%c", number, arrangement.bytes / type.size, lane_letter);
    if (arrangement.is_scalar)
        show_scalar(report, name, type, old, new);
    else
        show_lanes(report, name, arrangement, old, new);
}

static void show_vector(const Report *report, int number)
{
    const Changes *changes = report->changes;
    int id = HALFSTEP_V0 + number;
    Bits old = changes->before.values[id], new = report->now.values[id];
    unsigned written = report->is_one_step ? vector_words(changes->vector_written, id) : 0;
    Arrangement arrangement = changes->arrangements[number];
    if (!arrangement.lane.size || changes->has_gaps)
        arrangement = guess_arrangement(report, number, old, new);
    /* Writing a D register of A64 clears the rest, but writing one lane of it does not. */
    if (report->is_a64 && new >> 64 && !arrangement.is_scalar)
        arrangement.bytes = 16;
    unsigned stride = report->is_a64 ? 16 : arrangement.bytes;
    for (unsigned offset = 0; offset < 16; offset += stride) {
        Bits before = old >> 8 * offset & byte_mask(stride), after = new >> 8 * offset &byte_mask(stride);
        if (before != after || written >> offset / 4 & ((1u << stride / 4) - 1))
            show_part(report, arrangement, (16 * number + offset) / stride, before, after);
    }
}

static void describe_fields(const Report *report, int id, uint64_t value, char text[HALFSTEP_TEXT_SIZE])
{
    char fields[HALFSTEP_TEXT_SIZE - 32];
    if (halfstep_describe_register(report->session->machine, id, value, fields, sizeof fields))
        snprintf(text, HALFSTEP_TEXT_SIZE, "[ %s%s]", fields, *fields ? " " : "");
    else
        snprintf(text, HALFSTEP_TEXT_SIZE, "0x%" PRIx64, value);
}

static void show_status(const Report *report)
{
    HalfstepMachine *machine = report->session->machine;
    char before[HALFSTEP_TEXT_SIZE], after[HALFSTEP_TEXT_SIZE];
    for (int id = HALFSTEP_PSTATE; id <= HALFSTEP_FPSCR; id++) {
        describe_fields(report, id, report->changes->before.values[id], before);
        describe_fields(report, id, report->now.values[id], after);
        if (halfstep_register_name(machine, id) && strcmp(before, after) != 0)
            show_transition(report, halfstep_register_name(machine, id), before, after);
    }
    for (unsigned i = 0; i < report->changes->system_write_count; i++) {
        int id = report->changes->system_writes[i];
        uint64_t value = halfstep_get(machine, id);
        if (!halfstep_register_name(machine, id))
            continue;
        describe_fields(report, id, value, after);
        start_line(report, halfstep_register_name(machine, id));
        print_styled(report->session, STYLE_CHANGED, "0x%" PRIx64, value);
        printf("%s%s\n", *after == '[' ? " " : "", *after == '[' ? after : "");
    }
}

static void show_raised(const Report *report)
{
    for (unsigned flag = 0; flag < 8; flag++) {
        uint32_t lanes = report->changes->lanes_raising[flag];
        if (!(report->changes->fp_raised >> flag & 1))
            continue;
        start_line(report, "raised");
        print_fp_events(stdout, 1u << flag);
        fputs(lanes & (lanes - 1) ? " in lanes" : lanes ? " in lane" : "", stdout);
        for (; lanes; lanes &= lanes - 1)
            printf(" %d%s", __builtin_ctz(lanes), lanes & (lanes - 1) ? "," : "");
        putchar('\n');
    }
}

/* Stores that follow one another in memory share a line. */
static void show_stores(const Report *report, bool is_backward)
{
    const HalfstepAccess *write = report->changes->writes, *end = write + report->changes->write_count;
    for (unsigned lines = 0; write < end && lines < MAX_STORE_LINES; lines++) {
        const HalfstepAccess *first = write;
        start_line(report, is_backward ? "restored" : "stored");
        print_address(report->session, first->address);
        putchar(':');
        do {
            uint64_t value = write->value & value_mask(write->size);
            if (is_backward)
                halfstep_read_memory(report->session->machine, write->address, &value, write->size);
            print_styled(report->session, STYLE_CHANGED, " 0x%0*" PRIx64, 2 * write->size, value);
            write++;
        } while (write < end && write->address == write[-1].address + write[-1].size &&
                 write->address - first->address < MAX_STORE_LINE_BYTES);
        putchar('\n');
    }
    if (write < end || report->changes->has_more_writes)
        puts("    and more stores");
}

void changes_show(Session *session, const Changes *changes, bool is_backward)
{
    uint64_t steps = halfstep_step_count(session->machine);
    if (steps == changes->first_step)
        return;
    Report report = {.session = session,
                     .changes = changes,
                     .is_a64 = halfstep_isa(session->machine) == HALFSTEP_A64,
                     .is_one_step = steps == changes->first_step + 1 && changes->step_count == 1};
    core_state_read(&report.now, session->machine);
    if (report.is_one_step && changes->was_skipped)
        puts("    its condition failed");
    if (report.is_one_step && changes->exception) {
        uint64_t address;
        const char *cause = halfstep_exception_cause(session->machine, &address);
        printf("    took %s%s%s\n", changes->exception, cause ? ": " : "", cause ? cause : "");
    }
    show_general(&report);
    for (int number = 0; number < (report.is_a64 ? VECTOR_COUNT : VECTOR_COUNT / 2); number++)
        show_vector(&report, number);
    show_status(&report);
    if (report.is_one_step)
        show_raised(&report);
    show_stores(&report, is_backward);
}
