/* Locations and source lines. */
#include "sim/debugger/location.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/format.h"
#include "sim/debugger/frames.h"
#include "sim/debugger/names.h"

enum { LISTED_LINES = 10, MAX_SOURCE_BYTES = 64 << 20 };

uint64_t function_start(const Session *session, uint64_t address)
{
    HalfstepSymbol symbol;
    return halfstep_symbol_at(session->symbols, address, &symbol) ? symbol.address : 0;
}

bool is_same_line(const HalfstepLine *a, const HalfstepLine *b)
{
    return a->line == b->line && !strcmp(a->file, b->file);
}

uint64_t skip_prologue(Session *session, uint64_t entry)
{
    HalfstepVariable locals[MAX_LOCALS];
    HalfstepSymbol function;
    HalfstepLine line;
    size_t count = halfstep_locals(session->machine, session->symbols, &(HalfstepFrame){.pc = entry}, locals,
                                   MAX_LOCALS),
           first = 0;
    while (first < count && !locals[first].is_parameter)
        first++;
    /* The first argument arrives in a register, so one that is said to be elsewhere has yet to be stored. */
    if (first == count || locals[first].place == HALFSTEP_IN_REGISTER ||
        !halfstep_symbol_at(session->symbols, entry, &function) || function.address != entry)
        return entry;
    for (uint64_t address = entry + 2; address - entry < function.size && address - entry < 1024;
         address += 2)
        if (halfstep_line_at(session->symbols, address, &line) && line.starts_here)
            return address;
    return entry;
}

/* ---- Reading */

/* The line at the PC, or else where main starts. */
static bool current_line(Session *session, HalfstepLine *line)
{
    HalfstepSymbol main;
    bool has_started = halfstep_step_count(session->machine) > 0;
    return (has_started && halfstep_line_at(session->symbols, session_place(session), line)) ||
           (halfstep_symbol_named(session->symbols, "main", &main) &&
            halfstep_line_at(session->symbols, main.address, line)) ||
           halfstep_line_at(session->symbols, session_pc(session), line) ||
           session_fail(session, "there are no source lines here; compile with -g");
}

static bool is_line_number(const char *text)
{
    text += *text == '+' || *text == '-';
    return *text && strlen(text) < 10 && !text[strspn(text, "0123456789")];
}

static bool names_line(const char *text)
{
    return is_line_number(strrchr(text, ':') ? strrchr(text, ':') + 1 : text);
}

/* "12", "+2" or "demo.c:12" */
static bool parse_line(Session *session, const char *text, HalfstepLine *line)
{
    const char *colon = strrchr(text, ':');
    if (!colon) {
        if (!current_line(session, line))
            return false;
        line->line = atoi(text) + (isdigit((unsigned char)*text) ? 0 : line->line % (INT_MAX / 2));
        return true;
    }
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%.*s", (int)(colon - text), text);
    /* The address of an inlined function's line may be put down to another file, so try one after another. */
    uint64_t address;
    const char *name = basename(file);
    for (int tried = 1; tried < 100 && halfstep_line_address(session->symbols, file, tried, &address);
         tried++) {
        if (halfstep_line_at(session->symbols, address, line) && !strcmp(basename(line->file), name)) {
            line->line = atoi(colon + 1);
            return true;
        }
    }
    return session_fail(session, "the program has no source file called '%s'", file);
}

static bool resolve_line(Session *session, const char *text, uint64_t *address)
{
    char file[PATH_MAX];
    const char *colon = strrchr(text, ':');
    HalfstepLine line = {file, .line = colon ? atoi(colon + 1) : 0};
    snprintf(file, sizeof file, "%.*s", colon ? (int)(colon - text) : 0, text);
    if (!colon && !parse_line(session, text, &line))
        return false;
    return halfstep_line_address(session->symbols, line.file, line.line, address) ||
           (parse_line(session, text, &line) &&
            session_fail(session, "%s has no code at or after line %d", line.file, line.line));
}

static bool reject_symbol(Session *session, const char *name)
{
    HalfstepSymbol symbol;
    for (size_t i = 0; halfstep_symbol_by_index(session->symbols, i, &symbol); i++)
        if (symbol.is_code && strlen(symbol.name) > 3 && resembles(name, symbol.name))
            return session_fail(session, "no function is called '%s'; did you mean '%s'?", name, symbol.name);
    return session_fail(session, "no function is called '%s'", name);
}

static bool resolve_address(Session *session, const char *text, uint64_t *address)
{
    Operand operand;
    if (!session_evaluate(session, text, &operand) ||
        !session_check(session, operand_address(&session->scope, &operand, address)))
        return false;
    if (halfstep_isa(session->machine) != HALFSTEP_A64)
        *address &= ~UINT64_C(1);
    else if (*address % 4)
        return session_fail(session, "0x%" PRIx64 " is not aligned to an instruction", *address);
    return true;
}

bool resolve_location(Session *session, const char *text, StopPoint *point)
{
    HalfstepSymbol symbol;
    HalfstepRegister reg;
    const char *colon = strrchr(text, ':'), *name = colon ? colon + 1 : text;
    point->address = session->scope.frame ? session->frame.pc : session_pc(session);
    point->follows_source = false;
    if (!*text)
        return true;
    if (names_line(text)) {
        point->follows_source = colon;
        if (!resolve_line(session, text, &point->address))
            return false;
    } else if (halfstep_symbol_named(session->symbols, name, &symbol)) {
        point->follows_source = true;
        point->address = symbol.address;
    } else if (!isdigit((unsigned char)*name) && *name && !name[name_length(name)] &&
               !halfstep_find_register(session->machine, name, &reg)) {
        return reject_symbol(session, name);
    } else {
        return resolve_address(session, text + (*text == '*'), &point->address);
    }
    point->address = skip_prologue(session, point->address);
    return true;
}

/* ---- Showing */

void print_address(const Session *session, uint64_t address)
{
    print_styled(session, STYLE_ADDRESS, "0x%" PRIx64, address);
    fputs(session_style(session, STYLE_FUNCTION), stdout);
    print_symbol_at(stdout, session->symbols, address);
    fputs(session_style(session, STYLE_PLAIN), stdout);
}

void print_function(const Session *session, uint64_t address)
{
    HalfstepSymbol symbol;
    print_styled(session, STYLE_FUNCTION, "%s",
                 halfstep_symbol_at(session->symbols, address, &symbol) ? symbol.name : "??");
}

void print_line(const Session *session, uint64_t address)
{
    HalfstepLine line;
    if (!halfstep_line_at(session->symbols, address, &line))
        return;
    fputs(" at ", stdout);
    print_styled(session, STYLE_FILE, "%s", line.file);
    printf(":%d", line.line);
}

void print_source_place(const Session *session, uint64_t address)
{
    if (function_start(session, address)) {
        fputs(" in ", stdout);
        print_function(session, address);
    }
    print_line(session, address);
}

/* The name comes from the program, which may call a device or a pipe its source. */
static FILE *open_source(const char *path)
{
    struct stat status;
    bool is_plain = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                    status.st_size <= MAX_SOURCE_BYTES;
    return is_plain ? fopen(path, "r") : NULL;
}

int show_source(const Session *session, const HalfstepLine *place, int count)
{
    char path[PATH_MAX], *text = NULL;
    snprintf(path, sizeof path, "%s/%s", place->folder && *place->file != '/' ? place->folder : "",
             place->file);
    FILE *file = open_source(path);
    if (!file && !(file = open_source(place->file)))
        return -1;
    size_t capacity = 0;
    int shown = 0;
    for (int number = 1; shown < count && getline(&text, &capacity, file) > 0; number++) {
        if (number < place->line)
            continue;
        print_styled(session, STYLE_FAINT, "%d", number);
        putchar('\t');
        for (const char *c = text; *c; c++)
            if (!iscntrl((unsigned char)*c) || *c == '\t')
                putchar(*c);
        putchar('\n');
        shown++;
    }
    free(text);
    fclose(file);
    return shown;
}

void show_position(Session *session, bool names_frame)
{
    HalfstepLine line;
    uint64_t pc = session_pc(session);
    if (names_frame || function_start(session, pc) != session->shown_function)
        show_frame(session, NULL);
    session->shown_function = function_start(session, pc);
    if (halfstep_line_at(session->symbols, pc, &line))
        show_source(session, &line, 1);
    Listing listing = listing_at(session, pc);
    if (!show_instruction(session, &listing))
        printf("=> 0x%" PRIx64 ":  <no memory here>\n", pc);
}

/* ---- Commands */

static bool find_line(Session *session, const char *location, StopPoint *place, HalfstepLine *line)
{
    return resolve_location(session, location, place) &&
           (halfstep_line_at(session->symbols, place->address, line) ||
            session_fail(session, "no source line is known for 0x%" PRIx64, place->address));
}

bool command_info_line(Session *session, const char *location)
{
    StopPoint place = {0};
    HalfstepLine line;
    if (!find_line(session, location, &place, &line))
        return false;
    printf("Line %d of \"%s\" has the address ", line.line, line.file);
    print_address(session, place.address);
    puts(".");
    return true;
}

bool command_list(Session *session, const char *arguments)
{
    char first[MAX_COMMAND_LENGTH], *last = first;
    snprintf(first, sizeof first, "%s", arguments);
    strsep(&last, ",");
    HalfstepLine from = session->listed;
    StopPoint place = {0};
    bool goes_back = !strcmp(first, "-"), goes_on = (!*first || goes_back) && from.file;
    if (goes_back) {
        *first = '\0';
        from.line = session->first_listed - LISTED_LINES;
    }
    if (!goes_on && !(!*first             ? current_line(session, &from)
                      : names_line(first) ? parse_line(session, first, &from)
                                          : find_line(session, first, &place, &from)))
        return false;
    if (!goes_on && !last)
        from.line -= LISTED_LINES / 2;
    from.line = from.line < 1 ? 1 : from.line;
    int count = last && *last ? atoi(last) - from.line + 1 : LISTED_LINES;
    if (last && *last && (!is_line_number(after_blanks(last)) || count < 1))
        return session_fail(session, "the last line must be a number, and not before the first");
    if (goes_back && goes_on && (count = session->first_listed - from.line) == 0)
        return session_fail(session, "that is the start of %s", from.file);
    count = show_source(session, &from, count);
    if (count <= 0)
        return count ? session_fail(session, "cannot read the source file %s", from.file)
                     : session_fail(session, "%s ends before line %d", from.file, from.line);
    session->first_listed = from.line;
    session->listed = from;
    session->listed.line += count;
    return true;
}
