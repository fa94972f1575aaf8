/* The commands that show and select frames. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/debugger/commands/groups.h"
#include "sim/debugger/display/addresses.h"
#include "sim/debugger/display/frames.h"
#include "sim/debugger/display/source.h"
#include "sim/debugger/inferior/backtrace.h"
#include "sim/debugger/session/evaluate.h"
#include "sim/frontend/text.h"

static bool command_backtrace(Debugger *debugger, const char *arguments)
{
    Inferior *inferior = debugger->inferior;
    Backtrace stack;
    uint64_t wanted;
    const char *word = arguments + (*arguments == '-');
    bool is_full = name_length(word) == strlen("full") && starts_with(word, "full");
    arguments = is_full ? after_blanks(after_word(word)) : arguments;
    bool is_outermost = *arguments == '-';
    if (!parse_count(debugger, arguments + is_outermost, MAX_FRAMES, &wanted))
        return false;
    wanted = wanted < MAX_FRAMES ? wanted : MAX_FRAMES;
    bool has_more = unwind_to(inferior, is_outermost ? MAX_FRAMES : wanted, &stack);
    size_t end = stack.count - has_more;
    for (size_t i = end > wanted ? end - wanted : 0; i < end; i++) {
        printf("#%-2zu ", i);
        show_frame(debugger->output, inferior, &stack.frames[i]);
        if (is_full)
            show_variables(debugger->output, inferior, &stack.frames[i], false, 8);
    }
    if (has_more)
        puts("(More stack frames follow...)");
    return true;
}

static void select_frame(Debugger *debugger, const Backtrace *stack, size_t level)
{
    Inferior *inferior = debugger->inferior;
    HalfstepLine line;
    inferior_select_frame(inferior, level, &stack->frames[level]);
    debugger->listed.file = NULL;
    printf("#%-2zu ", level);
    if (level == 0) {
        show_position(debugger->output, inferior, true);
        return;
    }
    show_frame(debugger->output, inferior, &inferior->frame);
    if (halfstep_line_at(inferior->symbols, inferior_place(inferior), &line))
        show_source(debugger->output, &line, 1);
}

static bool command_frame(Debugger *debugger, const char *arguments)
{
    Backtrace stack;
    uint64_t level;
    if (!parse_count(debugger, arguments, debugger->inferior->frame_level, &level))
        return false;
    if (!unwind_to(debugger->inferior, level, &stack))
        return show_error(debugger->output, "the outermost frame is #%zu", stack.count - 1);
    select_frame(debugger, &stack, level);
    return true;
}

static bool command_up(Debugger *debugger, const char *arguments)
{
    Inferior *inferior = debugger->inferior;
    Backtrace stack;
    uint64_t count;
    if (!parse_count(debugger, arguments, 1, &count))
        return false;
    if (!unwind_to(inferior, inferior->frame_level + count, &stack) &&
        stack.count <= inferior->frame_level + 1)
        return show_error(debugger->output, "this is the outermost frame");
    select_frame(debugger, &stack, stack.count - 1);
    return true;
}

static bool command_down(Debugger *debugger, const char *arguments)
{
    Inferior *inferior = debugger->inferior;
    Backtrace stack;
    uint64_t count;
    if (!parse_count(debugger, arguments, 1, &count))
        return false;
    if (inferior->frame_level == 0)
        return show_error(debugger->output, "this is the innermost frame");
    unwind_to(inferior, count < inferior->frame_level ? inferior->frame_level - count : 0, &stack);
    select_frame(debugger, &stack, stack.count - 1);
    return true;
}

static bool command_info_frame(Debugger *debugger, const char *arguments __attribute__((unused)))
{
    Inferior *inferior = debugger->inferior;
    Backtrace stack;
    size_t level = inferior->frame_level;
    bool has_caller = unwind_to(inferior, level + 1, &stack);
    printf("#%-2zu ", level);
    show_frame(debugger->output, inferior, inferior->scope.frame);
    if (level < stack.count && stack.frames[level].cfa)
        printf("    entered with sp = 0x%" PRIx64 "\n", stack.frames[level].cfa);
    if (has_caller) {
        fputs("    returns to ", stdout);
        print_address(debugger->output, inferior->symbols, stack.frames[level + 1].pc);
        putchar('\n');
    }
    return true;
}

const Command stack_commands[] = {
    {"backtrace", "bt where", "[full] [N|-N]", "show the chain of calls", .run = command_backtrace,
     .details = "N shows only the innermost frames and -N the outermost; full adds their variables.",
     .examples = "backtrace full 2"},
    {"frame", "f", "[N]", "select a frame of the chain, and show it", .run = command_frame,
     .details = "Variables, list, disassemble, finish and until then refer to it, until the program moves.\n"
                "Registers are always the processor's own.",
     .examples = "frame 1"},
    {"up", "", "[N]", "select the caller's frame", .run = command_up, .repetition = REPEAT_SAME},
    {"down", "do dow", "[N]", "select the callee's frame", .run = command_down, .repetition = REPEAT_SAME},
    {"info frame", "", "", "show this frame's stack pointer and return address", .run = command_info_frame},
    {0},
};
