/* The commands that set, change and list stop points. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/expression.h"
#include "sim/debugger/frames.h"
#include "sim/debugger/location.h"
#include "sim/debugger/names.h"

enum { MAX_MEMORY_WATCHES = 63 /* the library has one more, which last-write uses */ };

static void print_subject(const StopPoint *point)
{
    if (point->kind == STOP_ON_FP) {
        fputs("fp ", stdout);
        print_fp_events(stdout, point->fp_events);
    } else if (point->kind == STOP_ON_EXCEPTION) {
        printf("exception%s%s", point->text ? " " : "", point->text ? point->text : "");
    } else {
        printf("%s%s", point->kind == STOP_ON_INSTRUCTION ? "insn " : "", point->text);
    }
}

static const char *kind_name(const StopPoint *point)
{
    if (point->contents)
        return point->access == HALFSTEP_WATCH_WRITE  ? "watchpoint"
               : point->access == HALFSTEP_WATCH_READ ? "read watchpoint"
                                                      : "access watchpoint";
    return point->kind == STOP_AT_ADDRESS ? "breakpoint" : "catchpoint";
}

void print_stop_point_title(const Session *session, const StopPoint *point)
{
    const char *name = point->is_temporary ? "temporary breakpoint" : kind_name(point);
    print_styled(session, STYLE_STRONG, "%c%s %d", toupper(*name), name + 1, point->number);
    if (point->kind == STOP_AT_ADDRESS)
        return;
    fputs(point->contents ? ": " : " (", stdout);
    print_subject(point);
    fputs(point->contents ? "" : ")", stdout);
}

/* ---- Setting */

static bool set_condition(Session *session, StopPoint *point, const char *text)
{
    Scope scope = session->scope;
    Operand value;
    bool truth;
    scope.is_dry = true;
    HalfstepFrame place = {.pc = point->address};
    if (point->kind == STOP_AT_ADDRESS)
        scope.frame = &place;
    if (text && !(expression_evaluate(&scope, text, &value) && operand_truth(&scope, &value, &truth)))
        return session_fail(session, "%s", scope.error);
    free(point->condition);
    point->condition = text ? strdup(text) : NULL;
    return true;
}

/* Ends the text before the word "if", and returns what follows that; null if there is no such word. */
static const char *split_condition(char *text)
{
    for (char *word = text; *word; word = (char *)after_blanks(after_word(word))) {
        if (name_length(word) == 2 && starts_with(word, "if")) {
            char *end = word;
            while (end > text && is_blank(end[-1]))
                end--;
            *end = '\0';
            return after_blanks(word + 2);
        }
    }
    return NULL;
}

static void announce(Session *session, const StopPoint *point)
{
    HalfstepLine line;
    print_stop_point_title(session, point);
    if (point->kind == STOP_AT_ADDRESS) {
        fputs(" at ", stdout);
        print_styled(session, STYLE_ADDRESS, "0x%" PRIx64, point->address);
        if (halfstep_line_at(session->symbols, point->address, &line))
            printf(": file %s, line %d.", line.file, line.line);
    }
    putchar('\n');
}

typedef bool Preparation(Session *session, const char *subject, StopPoint *point);

static bool add_point(Session *session, const char *arguments, StopPoint point, Preparation *prepare)
{
    char subject[MAX_COMMAND_LENGTH];
    if (session->point_count == MAX_STOP_POINTS)
        return session_fail(session, "there can be at most %d breakpoints, watchpoints and catches",
                            MAX_STOP_POINTS);
    snprintf(subject, sizeof subject, "%s", arguments);
    const char *condition = split_condition(subject);
    if (!prepare(session, subject, &point) || !set_condition(session, &point, condition)) {
        stop_point_free(&point);
        return false;
    }
    point.number = ++session->last_point_number;
    session->points[session->point_count++] = point;
    announce(session, &point);
    return true;
}

static bool keep_text(Session *session, const char *text, StopPoint *point)
{
    return !*text || (point->text = strdup(text)) || session_fail(session, "out of memory");
}

static bool prepare_breakpoint(Session *session, const char *location, StopPoint *point)
{
    return resolve_location(session, location, point) && keep_text(session, location, point);
}

void relocate_breakpoints(Session *session)
{
    for (StopPoint *point = session->points; point < session->points + session->point_count; point++) {
        if (point->follows_source && !point->is_disabled && !resolve_location(session, point->text, point))
            point->is_disabled = true;
        point->owner.has_ended = point->owner.cfa;
    }
}

bool command_break(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){0}, prepare_breakpoint);
}

bool command_tbreak(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){.is_temporary = true}, prepare_breakpoint);
}

bool prepare_watch(Session *session, const char *text, StopPoint *point)
{
    Scope *scope = &session->scope;
    Operand target;
    bool is_location = starts_with(text, "-l ") || starts_with(text, "-location ");
    text = is_location ? after_blanks(after_word(text)) : text;
    scope->has_used_frame = false;
    if (!session_evaluate(session, text, &target))
        return false;
    if (scope->has_used_frame && !is_location)
        bind_to_frame(session, point);
    HalfstepType type = target.type, word = type_of_value((ValueType){VALUE_UNSIGNED, 4});
    bool is_label =
        !type.layer_count && type.kind >= HALFSTEP_TYPE_CODE && target.place == HALFSTEP_IN_MEMORY;
    /* Nothing writes to a computed number, so where writes are wanted it can only be an address. */
    bool is_address = target.place == HALFSTEP_COMPUTED &&
                      (target.is_constant || type_is_pointer(type) || point->on_any_write);
    if (is_label || is_address) {
        uint64_t address;
        bool has_target_type =
            type_is_pointer(type) && (type.layer_count > 1 || type.kind < HALFSTEP_TYPE_CODE);
        if (!session_check(session, operand_address(scope, &target, &address)))
            return false;
        target = operand_in_memory(scope, has_target_type ? type_inside(type) : word, address);
    }
    return keep_text(session, text, point) && session_check(session, stop_point_watch(scope, point, &target));
}

static bool prepare_users_watch(Session *session, const char *text, StopPoint *point)
{
    unsigned count = 0;
    for (unsigned i = 0; i < session->point_count; i++)
        count += session->points[i].kind == STOP_ON_MEMORY;
    return prepare_watch(session, text, point) &&
           (point->kind != STOP_ON_MEMORY || count < MAX_MEMORY_WATCHES ||
            session_fail(session, "there can be at most %d watchpoints on memory", MAX_MEMORY_WATCHES));
}

bool command_watch(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){.access = HALFSTEP_WATCH_WRITE}, prepare_users_watch);
}

bool command_rwatch(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){.access = HALFSTEP_WATCH_READ}, prepare_users_watch);
}

bool command_awatch(Session *session, const char *arguments)
{
    StopPoint point = {.access = HALFSTEP_WATCH_ACCESS, .on_any_write = true};
    return add_point(session, arguments, point, prepare_users_watch);
}

static bool prepare_fp(Session *session, const char *names, StopPoint *point)
{
    static const char separators[] = " \t,|";
    for (const char *name = *names ? names : "invalid divzero overflow"; *name;
         name += strspn(name, separators)) {
        int length = (int)strcspn(name, separators);
        const FpEventName *known = fp_event_names;
        while (known->name && (strncasecmp(known->name, name, length) != 0 || known->name[length]))
            known++;
        if (!known->name)
            return session_fail(
                session,
                "'%.*s' is not one of: invalid, divzero, overflow, underflow, inexact, denormal, "
                "nan, infinity, fusion",
                length, name);
        point->fp_events |= known->event;
        name += length;
    }
    return true;
}

bool command_catch_fp(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){.kind = STOP_ON_FP}, prepare_fp);
}

static bool prepare_pattern(Session *session, const char *pattern, StopPoint *point)
{
    size_t length = strlen(pattern);
    bool is_quoted = length > 2 && strchr("'\"", *pattern) && pattern[length - 1] == *pattern;
    if (length == 0)
        return point->kind == STOP_ON_EXCEPTION || session_fail(session, "a pattern is needed, such as fml*");
    if (point->kind == STOP_ON_INSTRUCTION)
        point->mismatches = calloc(REMEMBERED_MISMATCHES, sizeof *point->mismatches);
    return (point->text = strndup(pattern + is_quoted, length - 2 * is_quoted)) ||
           session_fail(session, "out of memory");
}

bool command_catch_insn(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){.kind = STOP_ON_INSTRUCTION}, prepare_pattern);
}

bool command_catch_exception(Session *session, const char *arguments)
{
    return add_point(session, arguments, (StopPoint){.kind = STOP_ON_EXCEPTION}, prepare_pattern);
}

/* ---- Changing */

void delete_stop_point(Session *session, StopPoint *point)
{
    stop_point_free(point);
    memmove(point, point + 1, (session->points + --session->point_count - point) * sizeof *point);
}

/* Reads a number and the blanks after it. */
static StopPoint *scan_point(Session *session, const char **text)
{
    char *end;
    long number = strtol(*text, &end, 10);
    for (unsigned i = 0; i < session->point_count && (is_separator(*end) || *end == '-'); i++) {
        if (session->points[i].number == number) {
            *text = after_blanks(end);
            return &session->points[i];
        }
    }
    session_fail(session, "no breakpoint has the number '%.*s'", (int)(after_word(*text) - *text), *text);
    return NULL;
}

/* Marks those in a list such as "1 3-5", or all of them if it is empty. */
static bool select_points(Session *session, const char *list, bool chosen[MAX_STOP_POINTS])
{
    if (isalpha((unsigned char)*list) && !strncmp(list, "breakpoints", name_length(list)))
        list = after_blanks(after_word(list));
    memset(chosen, !*list, MAX_STOP_POINTS);
    while (*list) {
        StopPoint *first = scan_point(session, &list), *last = first;
        if (first && *list == '-') {
            list++;
            last = scan_point(session, &list);
        }
        if (!last)
            return false;
        for (; first <= last; first++)
            chosen[first - session->points] = true;
    }
    return true;
}

bool command_delete(Session *session, const char *list)
{
    bool chosen[MAX_STOP_POINTS];
    if (!select_points(session, list, chosen))
        return false;
    for (unsigned i = session->point_count; i-- > 0;)
        if (chosen[i])
            delete_stop_point(session, &session->points[i]);
    return true;
}

bool command_clear(Session *session, const char *location)
{
    StopPoint place = {0};
    unsigned count = session->point_count;
    if (!resolve_location(session, location, &place))
        return false;
    for (unsigned i = count; i-- > 0;) {
        if (session->points[i].kind == STOP_AT_ADDRESS && session->points[i].address == place.address) {
            printf("Deleted breakpoint %d\n", session->points[i].number);
            delete_stop_point(session, &session->points[i]);
        }
    }
    return session->point_count < count ||
           session_fail(session, "there is no breakpoint at 0x%" PRIx64, place.address);
}

static bool set_disabled(Session *session, const char *list, bool is_disabled)
{
    bool chosen[MAX_STOP_POINTS];
    if (!select_points(session, list, chosen))
        return false;
    for (unsigned i = 0; i < session->point_count; i++)
        if (chosen[i])
            session->points[i].is_disabled = is_disabled;
    return true;
}

bool command_enable(Session *session, const char *list)
{
    return set_disabled(session, list, false);
}

bool command_disable(Session *session, const char *list)
{
    return set_disabled(session, list, true);
}

bool command_condition(Session *session, const char *arguments)
{
    StopPoint *point = scan_point(session, &arguments);
    if (!point || !set_condition(session, point, *arguments ? arguments : NULL))
        return false;
    if (!*arguments)
        printf("Breakpoint %d now unconditional.\n", point->number);
    return true;
}

bool command_ignore(Session *session, const char *arguments)
{
    uint64_t count;
    StopPoint *point = scan_point(session, &arguments);
    if (point && !*arguments)
        return session_fail(session, "usage: ignore N COUNT");
    if (!point || !session_count(session, arguments, 0, &count))
        return false;
    point->ignore_count = count;
    printf("Will ignore next %" PRIu64 " crossing%s of breakpoint %d.\n", count, count == 1 ? "" : "s",
           point->number);
    return true;
}

bool command_commands(Session *session, const char *number)
{
    if (!*number && !session->point_count)
        return session_fail(session, "there is no breakpoint");
    StopPoint *point = *number ? scan_point(session, &number) : &session->points[session->point_count - 1];
    if (!point)
        return false;
    free(point->commands);
    point->commands = NULL;
    session->recording = point;
    if (session->is_interactive && !session->script)
        printf("Type the commands for number %d, one to a line, and then `end`.\n", point->number);
    return true;
}

/* ---- Listing */

static void list_point(Session *session, const StopPoint *point)
{
    char address[24] = "";
    if (point->kind == STOP_AT_ADDRESS || point->kind == STOP_ON_MEMORY)
        snprintf(address, sizeof address, "0x%" PRIx64,
                 point->contents ? point->target.address : point->address);
    printf("%-4d %-17s %-4s %-3c ", point->number, kind_name(point), point->is_temporary ? "del" : "keep",
           point->is_disabled ? 'n' : 'y');
    print_styled(session, STYLE_ADDRESS, "%-11s", address);
    if (point->kind == STOP_AT_ADDRESS) {
        print_source_place(session, point->address);
    } else {
        putchar(' ');
        print_subject(point);
    }
    putchar('\n');
    if (point->condition)
        printf("        stop only if %s\n", point->condition);
    if (point->hit_count)
        printf("        already hit %" PRIu64 " time%s\n", point->hit_count,
               point->hit_count == 1 ? "" : "s");
    if (point->ignore_count)
        printf("        ignore next %" PRIu64 " hits\n", point->ignore_count);
    for (const char *line = point->commands; line && *line; line = strchr(line, '\n') + 1)
        printf("        %.*s\n", (int)strcspn(line, "\n"), line);
}

bool command_info_breakpoints(Session *session, const char *arguments __attribute__((unused)))
{
    puts(session->point_count ? "Num  Type              Disp Enb Address     What"
                              : "No breakpoints or watchpoints.");
    for (unsigned i = 0; i < session->point_count; i++)
        list_point(session, &session->points[i]);
    return true;
}
