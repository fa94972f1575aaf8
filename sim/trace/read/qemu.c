/* Reads QEMU's log of `-singlestep -d in_asm,cpu,fpu,nochain`. Each dump is the state before an instruction,
 * so a step is the instruction of one dump with the registers of the next. */
#include <stdlib.h>

#include "sim/trace/read/step.h"

enum { MAX_DUMPED = 96, A64_DUMPED = 33, AARCH32_DUMPED = 16 /* the least, without the PC */ };

typedef struct Dump {
    TraceInstruction instruction;
    TraceWrite writes[MAX_DUMPED];
    unsigned count;
    bool has_pstate, lacks_fp;
    char long_vector[3]; /* the name of the Z register whose lines are being read */
} Dump;

/* The text of an "IN:" block. */
typedef struct Listing {
    uint64_t line, address;
    uint32_t opcode;
    unsigned size;
} Listing;

typedef struct QemuReader {
    TraceReader base;
    Dump dumps[2], *current, *next; /* `current` is null before the first step */
    Listing listing;
    bool in_listing, is_done;
} QemuReader;

static bool starts_dump(const char *p)
{
    if (!starts_with(p, "pc=") && !starts_with(p, "r00="))
        return false;
    take_word(&p);
    return starts_with(p, "x00=") || starts_with(p, "r01=");
}

bool is_qemu_line(const char *line)
{
    const char *p = skip_blanks(line);
    return starts_dump(p) || (starts_with(p, "in:") && is_separator(p[3]));
}

/* The length of NAME if the text is NAME=VALUE for a register of a dump, or else 0. */
static size_t dumped_name_length(const char *p)
{
    static const char *const names[] = {"pc=", "sp=", "pstate=", "psr=", "fpcr=", "fpsr=", "fpscr:"};
    if (is_letter(*p) && is_digit(p[1]) && is_digit(p[2]) && p[3] == '=')
        return strchr("xrqsdz", lower(*p)) ? 3 : 0;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (starts_with(p, names[i]))
            return strlen(names[i]) - 1;
    return 0;
}

static size_t digits_of(Word name)
{
    char first = lower(*name.text);
    if (first == 'q' || first == 'z')
        return 32;
    return first == 'x' || first == 'd' || word_is(name, "pc") || word_is(name, "sp") ? 16 : 8;
}

static void note_register(Dump *dump, Word name, Bits value, uint64_t line)
{
    TraceInstruction *instruction = &dump->instruction;
    if (word_is(name, "pc") || word_is(name, "r15")) {
        instruction->address = instruction->physical = (uint64_t)value;
        instruction->line = line;
        return;
    }
    if (lower(*name.text) == 'p') {
        dump->has_pstate = true;
        instruction->mode.number = value & PSTATE_MODE;
        instruction->isa = !(value & PSTATE_AARCH32) ? HALFSTEP_A64
                           : value & PSTATE_T        ? HALFSTEP_T32
                                                     : HALFSTEP_A32;
    }
    TraceWrite *write = &dump->writes[dump->count++];
    *write =
        (TraceWrite){.value = value, .given = ~(Bits)0, .line = line, .name_length = (uint8_t)name.length};
    for (size_t i = 0; i < name.length; i++)
        write->name[i] = lower(name.text[i]);
}

/* These return null, or what is wrong. */
static const char *take_register(const char **p, Word name, Dump *dump, uint64_t line)
{
    Bits value = 0;
    size_t digits = 0;
    do { /* an SVE register has more groups, of which the last two count */
        uint64_t group;
        *p += digits != 0;
        digits += take_hex(p, &group);
        value = value << 64 | group;
    } while (**p == ':' && digits);
    if (!is_separator(**p) || digits < digits_of(name) || (digits > 16 && digits_of(name) != 32))
        return "a value does not have its register's number of hexadecimal digits";
    if (dump->count == MAX_DUMPED)
        return "the dump has too many registers";
    if (lower(*name.text) != 's' || !is_digit(name.text[1])) /* the D registers say the same */
        note_register(dump, name, value, line);
    return NULL;
}

static const char *parse_dump_line(const char *p, Dump *dump, uint64_t line)
{
    for (; *p != '\n'; take_word(&p)) {
        Word name = {p, dumped_name_length(p)};
        if (!name.length) {
            dump->lacks_fp |= starts_with(p, "disabled");
            if (!dump->has_pstate)
                return "expected REGISTER=VALUE";
            continue;
        }
        p = skip_blanks(p + name.length + 1);
        const char *why = take_register(&p, name, dump, line);
        if (why)
            return why;
    }
    return NULL;
}

/* An SVE register of over 256 bits may take several lines: "Z00[3-2]=...", and then "[1-0]=...". */
static bool is_long_vector_line(const char *p)
{
    if (lower(*p) == 'z' && is_digit(p[1]) && is_digit(p[2]))
        p += 3;
    return *p == '[' && hex_digit(p[1]) != NOT_HEX && (starts_with(p + 2, "]=") || starts_with(p + 4, "]="));
}

static const char *parse_long_vector_line(const char *p, Dump *dump, uint64_t line)
{
    if (*p != '[')
        memcpy(dump->long_vector, p, sizeof dump->long_vector);
    const char *lowest = *dump->long_vector ? find_in_line(p, "0]=") : NULL;
    if (!lowest)
        return NULL;
    lowest += strlen("0]=");
    return take_register(&lowest, (Word){dump->long_vector, sizeof dump->long_vector}, dump, line);
}

/* "0xADDRESS:  OPCODE  text". A T32 opcode is two halfwords, on one line or on two. */
static bool parse_listing_line(QemuReader *reader, const char *p)
{
    Listing *listing = &reader->listing;
    Lines *lines = reader->base.lines;
    uint64_t address, part;
    p += 2;
    /* QEMU cannot list code that may be executed but not read. */
    if (!take_hex(&p, &address) || *p != ':' || starts_with(skip_blanks(p + 1), "unable to read")) {
        count_other_line(lines, false);
        return true;
    }
    if (!listing->size)
        *listing = (Listing){lines->number, address, 0, 0};
    p = skip_blanks(p + 1);
    for (bool is_first = true;; is_first = false, p = skip_blanks(p)) {
        size_t digits = take_hex(&p, &part);
        if ((digits != 4 && digits != 8) || !is_separator(*p))
            return !is_first || lines_damaged(lines, "the opcode does not have 4 or 8 hexadecimal digits");
        if (listing->size && (listing->size == 4 || !starts_wide_t32(listing->opcode) || digits == 8))
            return lines_fail(lines, lines->number,
                              "this block has several instructions; record the log with -singlestep");
        listing->opcode = listing->opcode << 16 | (uint32_t)part;
        listing->size += digits / 2;
        if (listing->size == 4 || !starts_wide_t32(listing->opcode))
            return true;
    }
}

static bool finish_dump(QemuReader *reader, Dump *dump, uint64_t first_line)
{
    const Dump *before = reader->current;
    unsigned least = dump->instruction.isa == HALFSTEP_A64 ? A64_DUMPED : AARCH32_DUMPED;
    unsigned whole = least + (dump->instruction.isa == HALFSTEP_A64 ? 34 : 33);
    bool is_cut =
        reader->is_done && before && before->count == whole && !dump->lacks_fp && dump->count < whole;
    if (dump->has_pstate && dump->instruction.line && dump->count >= least && !is_cut &&
        (dump->count == least || dump->count == whole || dump->count == least + 2 ||
         dump->count == least + 17))
        return true;
    return lines_fail(reader->base.lines, first_line, "the register dump that starts here is %s",
                      reader->is_done ? "cut off" : "incomplete");
}

static void attach_listing(QemuReader *reader, Dump *dump)
{
    Listing *listing = &reader->listing;
    TraceInstruction *instruction = &dump->instruction;
    if (listing->size && listing->address == instruction->address) {
        instruction->opcode = listing->opcode;
        instruction->size = (uint8_t)listing->size;
        instruction->opcode_line = listing->line;
    }
    listing->size = 0;
}

/* Leaves `instruction.line` zero at the end of the log. */
static bool read_dump(QemuReader *reader, Dump *dump)
{
    Lines *lines = reader->base.lines;
    uint64_t first_line = 0;
    dump->instruction = (TraceInstruction){0};
    dump->count = 0;
    dump->has_pstate = dump->lacks_fp = false;
    *dump->long_vector = '\0';
    const char *line;
    while ((line = lines_next(lines))) {
        const char *p = skip_blanks(line), *why;
        bool is_register_line = dumped_name_length(p);
        if (is_register_line ? starts_dump(p) : is_qemu_line(line)) {
            if (first_line) {
                lines_push_back(lines);
                break;
            }
            reader->in_listing = !is_register_line;
            if (is_register_line)
                first_line = lines->number;
            else
                reader->listing.size = 0;
        }
        if (is_register_line && first_line) {
            if ((why = parse_dump_line(p, dump, lines->number)) && !lines_damaged(lines, why))
                return false;
        } else if (reader->in_listing && starts_with(p, "0x")) {
            if (!parse_listing_line(reader, p))
                return false;
        } else if (is_register_line && reader->current && is_digit(p[1])) {
            if (!lines_damaged(lines, "the first line of this register dump is missing"))
                return false;
        } else if (first_line && is_long_vector_line(p)) {
            if ((why = parse_long_vector_line(p, dump, lines->number)) && !lines_damaged(lines, why))
                return false;
        } else if (*p != '\n' && !starts_with(p, "----") && !starts_with(p, "in:")) {
            count_other_line(lines, false);
        }
    }
    reader->is_done = !line;
    if (*lines->error || (first_line && !finish_dump(reader, dump, first_line)))
        return false;
    attach_listing(reader, dump);
    return true;
}

/* QEMU dumps the state again if it was called away before it could execute the instruction. */
static bool is_repeat(const Dump *a, const Dump *b)
{
    if (!b->instruction.line || a->instruction.address != b->instruction.address || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (a->writes[i].value != b->writes[i].value)
            return false;
    return true;
}

static bool read_qemu_step(TraceReader *base, TraceStep *step)
{
    QemuReader *reader = (QemuReader *)base;
    Dump *current = reader->current, *next = reader->next;
    if (current && !current->instruction.line)
        return false;
    do {
        if (!read_dump(reader, next))
            return false;
    } while (current && is_repeat(current, next));
    trace_step_clear(step);
    if (current) {
        step->instruction = current->instruction;
    } else {
        step->exception = EXCEPTION_RESET;
        base->facts.starts_without_fp = next->lacks_fp;
    }
    step->next = next->instruction;
    step->is_last = !next->instruction.line;
    step->write_count = next->count;
    memcpy(step->writes, next->writes, next->count * sizeof *next->writes);
    reader->current = next;
    reader->next = &reader->dumps[next == reader->dumps];
    return true;
}

TraceReader *qemu_reader_create(Lines *lines)
{
    QemuReader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->base = (TraceReader){read_qemu_step, lines, {.dialect = DIALECT_QEMU}};
        reader->next = reader->dumps;
    }
    return (TraceReader *)reader;
}
