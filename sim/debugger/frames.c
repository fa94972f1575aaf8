#include "sim/debugger/frames.h"

#include <inttypes.h>
#include <string.h>

#include "sim/debugger/commands.h"
#include "sim/debugger/format.h"
#include "sim/debugger/location.h"
#include "sim/debugger/names.h"

enum { MAX_FRAMES = 1024 };

typedef struct Stack {
    size_t count;
    HalfstepFrame frames[MAX_FRAMES + 1];
} Stack;

/* Unwinds as far as a level, and returns whether there is such a frame. */
static bool unwind_to(Session *session, uint64_t level, Stack *stack)
{
    size_t wanted = (level < MAX_FRAMES ? level : MAX_FRAMES) + 1;
    stack->count = halfstep_backtrace(session->machine, session->symbols, stack->frames, wanted);
    return level < stack->count;
}

/* A return address may belong to the next line or function. */
static uint64_t place_of(const HalfstepFrame *frame)
{
    return frame->pc - frame->is_caller;
}

bool find_return(Session *session, size_t level, StopPoint *goal)
{
    Stack stack;
    if (!unwind_to(session, level + 1, &stack))
        return false;
    uint64_t cfa = stack.frames[level].cfa;
    *goal = (StopPoint){.address = stack.frames[level + 1].pc,
                        .lowest_sp = cfa ? cfa : halfstep_get(session->machine, HALFSTEP_SP)};
    return true;
}

bool find_call(Session *session, uint64_t return_address, uint64_t *address)
{
    HalfstepInstruction insn = {.isa = halfstep_isa(session->machine)};
    halfstep_code_at(session->symbols, return_address - 2, &insn.isa);
    for (unsigned size = 4; size >= (insn.isa == HALFSTEP_T32 ? 2 : 4); size -= 2) {
        *address = insn.address = return_address - size;
        if (halfstep_fetch(session->machine, &insn) && insn.is_call && insn.size == size)
            return true;
    }
    return false;
}

/* ---- Watchpoints that last as long as a frame */

static uint64_t root_of(Session *session, const Stack *stack)
{
    return function_start(session, place_of(&stack->frames[stack->count - 1]));
}

void bind_to_frame(Session *session, StopPoint *point)
{
    Stack stack;
    unwind_to(session, MAX_FRAMES, &stack);
    const HalfstepFrame *frame = &stack.frames[session->frame_level];
    if (session->frame_level + 1 >= stack.count || !frame->cfa)
        return;
    point->owner = (Owner){.cfa = frame->cfa,
                           .function = function_start(session, place_of(frame)),
                           .root = root_of(session, &stack),
                           .return_address = frame[1].pc};
    find_call(session, frame[1].pc, &point->owner.call_address);
}

/* A motion that heeds the watchpoint sees its frame end. For the others, and for longjmp, the chain of calls
 * tells, unless it is some other chain, such as an interrupt handler's. */
bool frame_has_ended(Session *session, const StopPoint *point)
{
    Stack stack;
    if (!point->owner.cfa || point->owner.has_ended)
        return point->owner.has_ended;
    unwind_to(session, MAX_FRAMES, &stack);
    for (size_t i = 0; i + 1 < stack.count; i++)
        if (stack.frames[i + 1].pc == point->owner.return_address)
            return false;
    return root_of(session, &stack) == point->owner.root;
}

/* ---- Showing */

static void print_variable(Session *session, const HalfstepVariable *variable, bool is_brief)
{
    Operand value = operand_from_variable(variable);
    print_styled(session, STYLE_NAME, "%s", variable->name);
    fputs(is_brief ? "=" : " = ", stdout);
    if (is_brief && !type_is_scalar(value.type))
        fputs("...", stdout);
    else
        operand_print(stdout, &session->scope, &value, 0);
}

void show_frame(Session *session, const HalfstepFrame *frame)
{
    HalfstepVariable locals[MAX_LOCALS];
    HalfstepLine line;
    uint64_t place = frame ? place_of(frame) : session_pc(session);
    if ((frame && frame->is_caller) || !halfstep_line_at(session->symbols, place, &line)) {
        print_styled(session, STYLE_ADDRESS, "0x%" PRIx64, frame ? frame->pc : place);
        fputs(" in ", stdout);
    }
    print_function(session, place);
    fputs(" (", stdout);
    size_t count = halfstep_locals(session->machine, session->symbols, frame, locals, MAX_LOCALS);
    for (size_t i = 0, shown = 0; i < count; i++) {
        if (locals[i].is_parameter) {
            fputs(shown++ ? ", " : "", stdout);
            print_variable(session, &locals[i], true);
        }
    }
    putchar(')');
    print_line(session, place);
    putchar('\n');
}

static void show_variables(Session *session, const HalfstepFrame *frame, bool parameters, int indent)
{
    HalfstepVariable locals[MAX_LOCALS];
    size_t count = halfstep_locals(session->machine, session->symbols, frame, locals, MAX_LOCALS);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (locals[i].is_parameter == parameters) {
            printf("%*s", indent, "");
            print_variable(session, &locals[i], false);
            putchar('\n');
            any = true;
        }
    }
    if (!any)
        printf("%*sNo %s.\n", indent, "", parameters ? "arguments" : "locals");
}

bool command_info_locals(Session *session, const char *arguments __attribute__((unused)))
{
    show_variables(session, session->scope.frame, false, 0);
    return true;
}

bool command_info_args(Session *session, const char *arguments __attribute__((unused)))
{
    show_variables(session, session->scope.frame, true, 0);
    return true;
}

bool command_backtrace(Session *session, const char *arguments)
{
    Stack stack;
    uint64_t wanted;
    const char *word = arguments + (*arguments == '-');
    bool is_full = name_length(word) == strlen("full") && starts_with(word, "full");
    arguments = is_full ? after_blanks(after_word(word)) : arguments;
    bool is_outermost = *arguments == '-';
    if (!session_count(session, arguments + is_outermost, MAX_FRAMES, &wanted))
        return false;
    wanted = wanted < MAX_FRAMES ? wanted : MAX_FRAMES;
    bool has_more = unwind_to(session, is_outermost ? MAX_FRAMES : wanted, &stack);
    size_t end = stack.count - has_more;
    for (size_t i = end > wanted ? end - wanted : 0; i < end; i++) {
        printf("#%-2zu ", i);
        show_frame(session, &stack.frames[i]);
        if (is_full)
            show_variables(session, &stack.frames[i], false, 8);
    }
    if (has_more)
        puts("(More stack frames follow...)");
    return true;
}

/* ---- Selecting */

static void select_frame(Session *session, const Stack *stack, size_t level)
{
    HalfstepLine line;
    session->frame = stack->frames[level];
    session->frame_level = level;
    session->scope.frame = level ? &session->frame : NULL;
    session->listed.file = NULL;
    printf("#%-2zu ", level);
    if (level == 0) {
        show_position(session, true);
        return;
    }
    show_frame(session, &session->frame);
    if (halfstep_line_at(session->symbols, session_place(session), &line))
        show_source(session, &line, 1);
}

bool command_frame(Session *session, const char *arguments)
{
    Stack stack;
    uint64_t level;
    if (!session_count(session, arguments, session->frame_level, &level))
        return false;
    if (!unwind_to(session, level, &stack))
        return session_fail(session, "the outermost frame is #%zu", stack.count - 1);
    select_frame(session, &stack, level);
    return true;
}

bool command_up(Session *session, const char *arguments)
{
    Stack stack;
    uint64_t count;
    if (!session_count(session, arguments, 1, &count))
        return false;
    if (!unwind_to(session, session->frame_level + count, &stack) && stack.count <= session->frame_level + 1)
        return session_fail(session, "this is the outermost frame");
    select_frame(session, &stack, stack.count - 1);
    return true;
}

bool command_down(Session *session, const char *arguments)
{
    Stack stack;
    uint64_t count;
    if (!session_count(session, arguments, 1, &count))
        return false;
    if (session->frame_level == 0)
        return session_fail(session, "this is the innermost frame");
    unwind_to(session, count < session->frame_level ? session->frame_level - count : 0, &stack);
    select_frame(session, &stack, stack.count - 1);
    return true;
}

bool command_info_frame(Session *session, const char *arguments __attribute__((unused)))
{
    Stack stack;
    size_t level = session->frame_level;
    bool has_caller = unwind_to(session, level + 1, &stack);
    printf("#%-2zu ", level);
    show_frame(session, session->scope.frame);
    if (level < stack.count && stack.frames[level].cfa)
        printf("    entered with sp = 0x%" PRIx64 "\n", stack.frames[level].cfa);
    if (has_caller) {
        fputs("    returns to ", stdout);
        print_address(session, stack.frames[level + 1].pc);
        putchar('\n');
    }
    return true;
}
