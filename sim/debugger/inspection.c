/* The commands that look at values. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/explain.h"
#include "halfstep/system.h"
#include "sim/debugger/commands.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/format.h"
#include "sim/debugger/location.h"
#include "sim/debugger/names.h"

static const char units[] = "bhwg";

/* Reads "/4xw", if the text starts with a slash. */
static bool scan_format(Session *session, const char **text, Format *format)
{
    *format = (Format){0};
    if (**text != '/')
        return true;
    char *at = (char *)*text + 1;
    if (isdigit((unsigned char)*at) && (format->count = strtoull(at, &at, 10)) == 0)
        return session_fail(session, "the count must be at least 1");
    for (; isalpha((unsigned char)*at); at++) {
        if (strchr(units, *at))
            format->unit = 1u << (strchr(units, *at) - units);
        else if (strchr(PRINT_FORMATS "si", *at))
            format->letter = *at;
        else
            return session_fail(session, "'%c' is not a format; `help print` and `help x` list them", *at);
    }
    *text = after_blanks(at);
    return true;
}

static bool is_for_memory(Format format)
{
    return format.count || format.unit || format.letter == 's' || format.letter == 'i';
}

static bool evaluate_address(Scope *scope, const char *text, uint64_t *address)
{
    Operand operand;
    *address = 0;
    if (!expression_evaluate(scope, text, &operand))
        return false;
    /* GDB would take a float's or a structure's value for the address, which is never what was meant. */
    *address = operand.address;
    bool is_object = type_is_float(operand.type) || !type_is_scalar(operand.type);
    return (is_object && operand.place == HALFSTEP_IN_MEMORY) || operand_address(scope, &operand, address);
}

/* ---- print */

static void print_value(Session *session, const Operand *value, char letter)
{
    operand_print(stdout, &session->scope, value, letter);
    putchar('\n');
}

bool show_value(Session *session, Operand value, char letter)
{
    Scope *scope = &session->scope;
    if (!session_check(session, operand_settle(scope, &value)))
        return false;
    if (scope->history_count == session->history_capacity) {
        Operand *more = reallocarray(session->history, 2 * session->history_capacity + 16, sizeof *more);
        if (!more)
            return session_fail(session, "out of memory");
        scope->history = session->history = more;
        session->history_capacity = 2 * session->history_capacity + 16;
    }
    session->history[scope->history_count++] = value;
    print_styled(session, STYLE_NAME, "$%zu", scope->history_count);
    fputs(" = ", stdout);
    print_value(session, &value, letter);
    return true;
}

bool command_print(Session *session, const char *text)
{
    Format format;
    Operand value;
    if (!scan_format(session, &text, &format))
        return false;
    if (format.letter == 's')
        format.letter = 0; /* strings print as strings anyway */
    if (is_for_memory(format))
        return session_fail(session, "counts, units and i are for the x command");
    return (is_assignment(session, text) ? session_assign(session, text, &value)
                                         : session_evaluate(session, *text ? text : "$", &value)) &&
           show_value(session, value, format.letter);
}

/* ---- x */

static bool examine_instructions(Session *session, uint64_t count, uint64_t *address)
{
    Listing listing = listing_at(session, *address);
    while (count && !caught_signal && !ferror(stdout) && show_instruction(session, &listing))
        count--;
    *address = listing.insn.address;
    return count == 0 || caught_signal;
}

static bool examine_items(Session *session, Format format, uint64_t *address)
{
    unsigned per_line = strchr("s", format.letter) ? 1 : format.unit == 8 ? 2 : format.unit == 4 ? 4 : 8;
    char letter = format.letter == 'x' ? 'z' : format.letter;
    for (uint64_t i = 0; i < format.count && !caught_signal && !ferror(stdout); i++) {
        uint64_t bits = 0;
        if (!halfstep_read_memory(session->machine, *address, &bits, letter == 's' ? 1 : format.unit)) {
            fputs(i ? "\n" : "", stdout);
            return false;
        }
        if (i % per_line == 0) {
            fputs(i ? "\n" : "", stdout);
            print_address(session, *address);
            putchar(':');
        }
        putchar('\t');
        Operand item = operand_from_bits(type_of_value((ValueType){VALUE_UNSIGNED, format.unit}), bits);
        if (letter != 's')
            operand_print(stdout, &session->scope, &item, letter);
        *address +=
            letter == 's' ? print_string_at(stdout, session->machine, *address, SIZE_MAX) : format.unit;
    }
    putchar('\n');
    return true;
}

/* What was left out is as it was the last time, where that makes sense. */
static Format complete_format(const Session *session, Format format)
{
    Format last = session->examine_format;
    if (!format.letter)
        format.letter = last.letter && !(format.unit && strchr("si", last.letter)) ? last.letter : 'x';
    if (!format.unit && (format.letter == 'a' || format.letter == 'c'))
        format.unit = format.letter == 'a' ? pointer_size(&session->scope) : 1;
    if (!format.unit)
        format.unit = last.unit > (format.letter == 'f') ? last.unit : 4;
    format.count += !format.count;
    return format;
}

/* Leaves `address` after what was shown. */
static bool examine(Session *session, Format format, uint64_t *address)
{
    bool is_whole = format.letter == 'i' ? examine_instructions(session, format.count, address)
                                         : examine_items(session, format, address);
    return is_whole || scope_fail(&session->scope, "cannot access memory at address 0x%" PRIx64, *address);
}

bool command_examine(Session *session, const char *text)
{
    Format format = session->examine_format;
    if (*text && !scan_format(session, &text, &format))
        return false;
    if (!*text && !session->examine_format.count)
        return session_fail(session, "usage: x/NFU ADDR");
    uint64_t address = session->examine_next;
    if (*text && !session_check(session, evaluate_address(&session->scope, text, &address)))
        return false;
    session->examine_next = address;
    session->examine_format = complete_format(session, format);
    return session_check(session, examine(session, session->examine_format, &session->examine_next));
}

/* ---- display */

static void print_display_title(const Display *display)
{
    Format format = display->format;
    printf("%d: ", display->number);
    if (is_for_memory(format))
        printf("x/%" PRIu64 "%c%.*s ", format.count, format.letter, !strchr("si", format.letter),
               &units[__builtin_ctz(format.unit)]);
    else if (format.letter)
        printf("/%c ", format.letter);
    fputs(display->expression, stdout);
}

/* One whose variables are out of scope is left out. */
static void show_display(Session *session, const Display *display)
{
    Scope *scope = &session->scope;
    Operand value;
    uint64_t address;
    if (!expression_evaluate(scope, display->expression, &value))
        return;
    print_display_title(display);
    fputs(is_for_memory(display->format) ? "\n" : " = ", stdout);
    if (!is_for_memory(display->format))
        print_value(session, &value, display->format.letter);
    else if (!evaluate_address(scope, display->expression, &address) ||
             !examine(session, display->format, &address))
        printf("<error: %s>\n", scope->error);
}

void show_displays(Session *session)
{
    for (unsigned i = 0; i < session->display_count; i++)
        show_display(session, &session->displays[i]);
}

bool command_display(Session *session, const char *text)
{
    Display display;
    Operand value;
    if (!*text) {
        show_displays(session);
        return true;
    }
    if (session->display_count == MAX_DISPLAYS)
        return session_fail(session, "there can be at most %d displays", MAX_DISPLAYS);
    if (!scan_format(session, &text, &display.format) || !session_evaluate(session, text, &value))
        return false;
    if (!(display.expression = strdup(text)))
        return session_fail(session, "out of memory");
    if (is_for_memory(display.format))
        display.format = complete_format(session, display.format);
    display.number = ++session->last_display_number;
    session->displays[session->display_count++] = display;
    show_display(session, &display);
    return true;
}

static void remove_display(Session *session, Display *display)
{
    free(display->expression);
    memmove(display, display + 1, (session->displays + --session->display_count - display) * sizeof *display);
}

bool command_undisplay(Session *session, const char *list)
{
    while (!*list && session->display_count)
        remove_display(session, session->displays);
    for (char *end; *list; list = after_blanks(end)) {
        long number = strtol(list, &end, 10);
        Display *display = session->displays, *limit = display + session->display_count;
        while (display < limit && display->number != number)
            display++;
        if (display == limit)
            return session_fail(session, "no display has the number '%.*s'", (int)(after_word(list) - list),
                                list);
        remove_display(session, display);
    }
    return true;
}

bool command_info_display(Session *session, const char *arguments __attribute__((unused)))
{
    for (unsigned i = 0; i < session->display_count; i++) {
        print_display_title(&session->displays[i]);
        putchar('\n');
    }
    if (!session->display_count)
        puts("There are no displays.");
    return true;
}

/* ---- What the library and the window explain */

bool command_info_symbol(Session *session, const char *text)
{
    uint64_t address;
    HalfstepSymbol symbol;
    if (!session_check(session, evaluate_address(&session->scope, text, &address)))
        return false;
    if (!halfstep_symbol_at(session->symbols, address, &symbol))
        printf("No symbol matches %s.\n", text);
    else if (address == symbol.address)
        puts(symbol.name);
    else
        printf("%s + %" PRIu64 "\n", symbol.name, address - symbol.address);
    return true;
}

bool command_translate(Session *session, const char *text)
{
    char walk[HALFSTEP_TEXT_SIZE];
    uint64_t address;
    if (!session_check(session, evaluate_address(&session->scope, text, &address)))
        return false;
    halfstep_describe_translation(session->machine, address, walk, sizeof walk);
    fputs(walk, stdout);
    return true;
}

bool command_explain(Session *session, const char *arguments __attribute__((unused)))
{
    char *text = halfstep_explain(session->machine);
    if (!text)
        return session_fail(session, "%s", halfstep_error(session->machine));
    fputs(text, stdout);
    free(text);
    return true;
}

bool command_view(Session *session, const char *arguments)
{
    const char *path = after_blanks(after_word(arguments));
    if (*arguments && (name_length(arguments) != strlen("save") || !starts_with(arguments, "save") || !*path))
        return session_fail(session, "usage: view [save FILE.png]");
    if (!(*path ? viewer_save(session->viewer, path) : viewer_open(session->viewer)))
        return session_fail(session, "%s", viewer_error(session->viewer));
    if (*path)
        printf("Saved %s.\n", path);
    return true;
}
