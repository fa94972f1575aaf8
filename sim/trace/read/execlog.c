/* Reads the output of QEMU's execlog plugin. A line is one step:
 *
 *   CPU, 0xPC, 0xOPCODE, "text" [, load|store, 0xADDRESS [, DEVICE]]... [, REGISTER -> 0xVALUE]...
 *
 * It has only the registers that the plugin was asked to track, and only when they change. */
#include <stdlib.h>

#include "sim/trace/read/step.h"

typedef struct ExeclogReader {
    TraceReader base;
    int core;
    const char
        *effects; /* of the instruction that has been read ahead; null before the first, and at the end */
    bool has_started;
} ExeclogReader;

static bool take_comma(const char **p)
{
    *p = skip_blanks(*p);
    bool is_there = take_character(p, ',');
    *p = skip_blanks(*p);
    return is_there;
}

static bool take_hex_prefix(const char **p)
{
    bool is_there = starts_with(*p, "0x");
    *p += is_there ? 2 : 0;
    return is_there;
}

static bool take_number(const char **p, uint64_t *value)
{
    size_t digits = take_hex_prefix(p) ? take_hex(p, value) : 0;
    return digits >= 1 && digits <= 16;
}

/* CPU, 0xPC, */
static bool take_start(const char **p, uint64_t *core, uint64_t *address)
{
    *p = skip_blanks(*p);
    return take_decimal(p, core) && take_comma(p) && take_number(p, address) && take_comma(p);
}

/* 0xOPCODE, "text" */
static bool take_opcode(const char **p, uint32_t *opcode)
{
    uint64_t value;
    if (!take_number(p, &value) || value >> 32 || !take_comma(p) || !take_character(p, '"'))
        return false;
    *opcode = (uint32_t)value;
    const char *end = find_in_line(*p, "\"");
    *p = end ? end + 1 : *p;
    return end;
}

bool is_execlog_line(const char *line)
{
    return take_start(&line, &(uint64_t){0}, &(uint64_t){0}) && take_opcode(&line, &(uint32_t){0});
}

/* These return null, or what is wrong. */
static const char *take_access(const char **p, bool is_write, TraceStep *step)
{
    if (step->access_count == MAX_TRACE_ACCESSES)
        return "the instruction has too many accesses";
    TraceAccess *access = &step->accesses[step->access_count];
    *access = (TraceAccess){.line = step->instruction.line, .is_write = is_write};
    if (!take_comma(p) || !take_number(p, &access->address))
        return "an access has no address";
    access->physical = access->address;
    step->access_count++;
    return NULL;
}

static const char *take_register(const char **p, Word name, TraceStep *step)
{
    if (step->write_count == MAX_TRACE_WRITES)
        return "the instruction changes too many registers";
    TraceWrite *write = &step->writes[step->write_count];
    *write = (TraceWrite){.given = ~(Bits)0, .line = step->instruction.line};
    *p = skip_blanks(*p + strlen("->"));
    if (!take_hex_prefix(p) || !take_wide_hex(p, &write->value))
        return "a register's value is not hexadecimal";
    for (; write->name_length < name.length && write->name_length < MAX_NAME_BYTES - 1; write->name_length++)
        write->name[write->name_length] = lower(name.text[write->name_length]);
    step->write_count += !word_is(name, "pc"); /* which QEMU updates only between blocks */
    return NULL;
}

static const char *parse_effects(const char *p, TraceStep *step)
{
    for (bool follows_access = false; take_comma(&p);) {
        Word word = {p, name_length(p)};
        const char *why = NULL;
        bool is_access = word_is(word, "load") || word_is(word, "store");
        p = skip_blanks(p + word.length);
        if (starts_with(p, "->"))
            why = take_register(&p, word, step);
        else if (is_access)
            why = take_access(&p, word_is(word, "store"), step);
        else if (follows_access) /* the name of the device */
            p += strcspn(p, ",\n");
        else
            break;
        if (why)
            return why;
        follows_access = is_access;
    }
    return *p == '\n' ? NULL : "expected \"load\", \"store\" or \"REGISTER -> VALUE\"";
}

/* Reads on to the next instruction of the core that is followed. False after an error. */
static bool read_ahead(ExeclogReader *reader, TraceStep *step)
{
    Lines *lines = reader->base.lines;
    reader->effects = NULL;
    for (const char *line, *p; (line = p = lines_next(lines));) {
        uint64_t core, address;
        uint32_t opcode;
        if (!take_start(&p, &core, &address)) {
            if (*skip_blanks(line) != '\n')
                count_other_line(lines, find_in_line(line, ", 0x"));
        } else if (!take_opcode(&p, &opcode)) {
            if (!lines_damaged(lines, "expected an opcode, and its text in quotes"))
                return false;
        } else if (!is_followed_core(&reader->core, (int)(core & 0xffff))) {
            reader->base.facts.other_cores++;
            step->others_stored |= find_in_line(p, "store") != NULL;
        } else {
            step->next = (TraceInstruction){lines->number,         address, address, lines->number, opcode, 4,
                                            .mode.number = NO_MODE};
            reader->effects = p;
            break;
        }
    }
    step->is_last = !reader->effects;
    return !*lines->error;
}

static bool read_execlog_step(TraceReader *base, TraceStep *step)
{
    ExeclogReader *reader = (ExeclogReader *)base;
    if (reader->has_started && !reader->effects)
        return false;
    step->instruction = step->next;
    trace_step_clear(step);
    const char *why = reader->has_started ? parse_effects(reader->effects, step) : NULL;
    if (why && !lines_damaged(base->lines, why))
        return false;
    step->exception = reader->has_started ? EXCEPTION_NONE : EXCEPTION_RESET;
    reader->has_started = true;
    return read_ahead(reader, step);
}

TraceReader *execlog_reader_create(Lines *lines, int core)
{
    ExeclogReader *reader = malloc(sizeof *reader);
    if (reader)
        *reader = (ExeclogReader){{read_execlog_step, lines, {.dialect = DIALECT_EXECLOG}}, .core = core};
    return (TraceReader *)reader;
}
