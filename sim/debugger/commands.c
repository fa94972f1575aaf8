#include "sim/debugger/commands.h"

const Command console_commands[] = {
    {"run", "r", "", "start the program again and run it", .run = command_run, .heading = "Move",
     .details = "The program is loaded afresh. Breakpoints are kept, and follow their functions and lines."},
    {"start", "", "", "start again and stop at main", .run = command_start},
    {"starti", "", "", "start again and stop at the first instruction", .run = command_starti},
    {"continue", "c cont fg", "[N]", "run until something stops the program", .run = command_continue,
     .repetition = REPEAT_SAME,
     .details = "With N, the breakpoint that it has stopped at is ignored N-1 times. Ctrl-C interrupts."},
    {"stepi", "si", "[N]", "execute N instructions and show what changed", .run = command_stepi,
     .repetition = REPEAT_SAME,
     .details = "Up to 32 are shown one by one. For more, the registers that ended up different are shown.",
     .examples = "stepi\nstepi 1000"},
    {"nexti", "ni", "[N]", "the same, but a call counts as one instruction", .run = command_nexti,
     .repetition = REPEAT_SAME},
    {"step", "s", "[N]", "run to the next source line, entering calls", .run = command_step,
     .repetition = REPEAT_SAME},
    {"next", "n", "[N]", "run to the next source line, over calls", .run = command_next,
     .repetition = REPEAT_SAME},
    {"finish", "fin", "", "run until this function returns, and show its result", .run = command_finish,
     .repetition = REPEAT_SAME},
    {"until", "u advance", "[LOCATION]", "run to a location, or to the line after this loop",
     .run = command_until, .completion = COMPLETE_LOCATION, .repetition = REPEAT_SAME,
     .details = "It also stops if this function returns.", .examples = "until dot_fused"},

    {"reverse-stepi", "rsi", "[N]", "undo N instructions", .run = command_reverse_stepi,
     .repetition = REPEAT_SAME,
     .details = "History is always recorded. Going forward again repeats no output, input or file operation.",
     .examples = "reverse-stepi 3", .heading = "Go back"},
    {"reverse-nexti", "rni", "[N]", "the same, but a call counts as one instruction",
     .run = command_reverse_nexti, .repetition = REPEAT_SAME},
    {"reverse-step", "rs", "[N]", "go back a source line, entering calls", .run = command_reverse_step,
     .repetition = REPEAT_SAME},
    {"reverse-next", "rn", "[N]", "go back a source line, over calls", .run = command_reverse_next,
     .repetition = REPEAT_SAME},
    {"reverse-continue", "rc", "", "go back to the last breakpoint, watchpoint or catch",
     .run = command_reverse_continue, .repetition = REPEAT_SAME,
     .details = "It stops just before the instruction concerned. Conditions apply."},
    {"reverse-finish", "", "", "go back to the call of this function", .run = command_reverse_finish,
     .repetition = REPEAT_SAME},
    {"last-write", "lw", "REG|ADDR", "go back to the instruction that last wrote something",
     .run = command_last_write, .completion = COMPLETE_EXPRESSION, .repetition = REPEAT_SAME,
     .details = "It takes a register, a lane, a variable or an address, and passes over breakpoints.\n"
                "For the PC it finds the last branch. If there is no such write, nothing moves.",
     .examples = "last-write s1\nlast-write weights[2]\nlast-write pc"},
    {"seek", "", "STEP", "go back or forward to a step count", .run = command_seek,
     .completion = COMPLETE_EXPRESSION, .details = "It passes over breakpoints. $steps is the present count.",
     .examples = "seek $steps - 100"},

    {"break", "b br hbreak", "[LOCATION] [if EXPR]", "stop at a function, a line or an address",
     .run = command_break, .completion = COMPLETE_LOCATION,
     .details = "`help locations` says how to write one. The default is the PC.",
     .examples = "break dot_fused\nbreak fused_vs_chained.c:28 if i == 2\nbreak *mac_fused+4 if s1.f16 < 0",
     .heading = "Stop"},
    {"tbreak", "tb thbreak", "[LOCATION] [if EXPR]", "the same, but only once", .run = command_tbreak,
     .completion = COMPLETE_LOCATION},
    {"watch", "wa", "EXPR [if EXPR]", "stop when memory, a register or an expression changes",
     .run = command_watch, .completion = COMPLETE_EXPRESSION,
     .details = "Memory is watched at the address that it has now, and at full speed. Anything else is\n"
                "checked after every instruction. A watchpoint that names a local variable ends with that\n"
                "variable's frame, unless it starts with -l.",
     .examples = "watch weights[1]\nwatch s0.f16 if s0.f16 < 0\nwatch sp < 0x40500000"},
    {"rwatch", "rw", "EXPR [if EXPR]", "stop when memory or a register is read", .run = command_rwatch,
     .completion = COMPLETE_EXPRESSION, .examples = "rwatch inputs[3]"},
    {"awatch", "aw", "EXPR [if EXPR]", "stop when it is read or written", .run = command_awatch,
     .completion = COMPLETE_EXPRESSION},
    {"catch fp", "", "[EVENT]... [if EXPR]", "stop on an instruction that raises a floating-point flag",
     .run = command_catch_fp, .completion = COMPLETE_FP_EVENT,
     .details =
         "It stops each time, even if the flag is already set, and names the lanes. The instruction has yet\n"
         "to run, so `explain` shows why. A condition sees its result. The events are:\n"
         "  invalid, divzero, overflow (by default, these three), underflow, inexact, denormal\n"
         "  nan, infinity   one is made from operands that were neither\n"
         "  fusion          a multiply-accumulate on which fused and chained disagree",
     .examples = "catch fp underflow\ncatch fp nan infinity\ncatch fp fusion"},
    {"catch insn", "instruction", "GLOB [if EXPR]", "stop before an instruction that matches",
     .run = command_catch_insn,
     .details = "The pattern is for the mnemonic, or for the whole of the assembly text.",
     .examples = "catch insn vfma*\ncatch insn str *sp*"},
    {"catch exception", "", "[GLOB] [if EXPR]", "stop when an exception or interrupt is taken",
     .run = command_catch_exception,
     .details =
         "It stops at the vector and gives the cause. The pattern picks by name: Undefined, SVC, DataAbort, "
         "IRQ...",
     .examples = "catch exception\ncatch exception *abort"},
    {"condition", "", "N [EXPR]", "set or remove the condition of number N", .run = command_condition,
     .completion = COMPLETE_EXPRESSION, .examples = "condition 1 r0 > 2"},
    {"ignore", "", "N COUNT", "let number N pass that many times", .run = command_ignore,
     .examples = "ignore 1 10"},
    {"commands", "", "[N]", "give it commands to execute when it is hit, up to a line with end",
     .run = command_commands,
     .details = "The default is the latest. If the first is `silent`, the stop is not shown.\n"
                "One that moves the program, such as `continue`, is the last."},
    {"disable", "dis disa", "[N]...", "turn these off, or all of them", .run = command_disable},
    {"enable", "en", "[N]...", "turn them on again", .run = command_enable},
    {"delete", "d", "[N]...", "remove these, or all of them", .run = command_delete, .examples = "delete 1"},
    {"clear", "", "[LOCATION]", "remove the breakpoints at a location", .run = command_clear,
     .completion = COMPLETE_LOCATION, .examples = "clear mac_chained"},
    {"info breakpoints", "watchpoints", "", "list breakpoints, watchpoints and catches",
     .run = command_info_breakpoints},

    {"explain", "ex", "", "say what the instruction at the PC will do, and why", .run = command_explain,
     .details =
         "Floating point is shown lane by lane, with exact values, each rounding, the NaN that wins and\n"
         "the other form of a multiply-accumulate. Structure loads and stores get a map. Nothing is run.",
     .heading = "Look"},
    {"print", "p pr pri prin inspect", "[/F] [EXPR]", "show the value of an expression", .run = command_print,
     .completion = COMPLETE_EXPRESSION, .repetition = REPEAT_SAME,
     .details =
         "F shows the bits as x hex, z padded hex, d signed, u unsigned, o octal, t binary, c a character,\n"
         "a an address or f floating point. `help expressions` says what EXPR can be.",
     .examples = "print q0.f16\nprint/x s0.f16\nprint weights[2] * inputs[2]"},
    {"x", "", "[/NFU] [ADDR]", "show memory", .run = command_examine, .completion = COMPLETE_EXPRESSION,
     .repetition = REPEAT_ONWARD,
     .details = "N is a count. F is one of print's letters, s for strings or i for instructions.\n"
                "U is b, h, w or g, for units of 1, 2, 4 or 8 bytes.",
     .examples = "x/4fh weights\nx/8xw $sp\nx/3i $pc"},
    {"display", "disp", "[/F] [EXPR]", "show an expression at every stop", .run = command_display,
     .completion = COMPLETE_EXPRESSION, .details = "With a count, a unit, s or i, it shows memory as x does.",
     .examples = "display d0.f16\ndisplay/4xw $sp"},
    {"undisplay", "", "[N]...", "remove these displays, or all of them", .run = command_undisplay},
    {"info registers", "r", "[all|vector|system|REG...]", "show registers, with their fields",
     .run = command_info_registers, .completion = COMPLETE_EXPRESSION,
     .details =
         "By default the general and status registers. One vector register is shown in every lane type.",
     .examples = "info registers q0\ninfo registers sctlr fpscr"},
    {"info all-registers", "", "", "the same as info registers all", .run = command_info_all_registers},
    {"info locals", "lo", "", "show this function's variables", .run = command_info_locals},
    {"info args", "ar", "", "show this function's arguments", .run = command_info_args},
    {"info display", "", "", "list the displays", .run = command_info_display},
    {"info line", "", "[LOCATION]", "show the address and source line of a location",
     .run = command_info_line, .completion = COMPLETE_LOCATION},
    {"info symbol", "", "ADDR", "name what is at an address", .run = command_info_symbol,
     .completion = COMPLETE_EXPRESSION, .examples = "info symbol $lr"},
    {"info record", "", "", "show the step count and how far back history goes", .run = command_info_record},
    {"disassemble", "disas", "[/rs] [ADDR[,END|,+LENGTH]]", "show a function or a range as assembly",
     .run = command_disassemble, .completion = COMPLETE_EXPRESSION,
     .details = "/r adds the opcodes, and /s the source lines.",
     .examples = "disassemble/s mac_fused\ndisassemble $pc,+16"},
    {"list", "l", "[LOCATION[,LAST]]", "show source lines", .run = command_list,
     .completion = COMPLETE_LOCATION, .repetition = REPEAT_ONWARD,
     .examples = "list dot_fused\nlist 12,16\nlist -"},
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
    {"translate", "", "ADDR", "show the page-table walk for a virtual address", .run = command_translate,
     .completion = COMPLETE_EXPRESSION, .examples = "translate $sp"},

    {"set", "", "TARGET = VALUE", "change a register, lanes, a variable or memory", .run = command_set,
     .completion = COMPLETE_EXPRESSION,
     .details =
         "A decimal is rounded once, to the target's format. To a floating-point target a 0x number is the "
         "bits.\n"
         "One value fills every lane. History that lies ahead is discarded.",
     .examples =
         "set r0 = 5\nset s1.f16 = 1.007\nset d2.f16 = {1, -inf, snan, 0x0001}\nset *(u8 *)$sp = 255\n"
         "set fpscr.ixc = 0\nset $mark = $steps",
     .heading = "Change"},

    {"view", "", "[save FILE.png]", "open the window, or save a picture of it", .run = command_view,
     .completion = COMPLETE_FILE, .details = "The window follows the console. Saving needs no display.",
     .heading = "Other"},
    {"source", "so", "FILE", "execute the commands in a file", .run = command_source,
     .completion = COMPLETE_FILE,
     .details = "Lines that start with # are comments. The first command that fails ends the file."},
    {"echo", "", "[TEXT]", "print text, in which \\n is a new line", .run = command_echo,
     .examples = "echo done\\n"},
    {"printf", "", "\"FORMAT\"[, EXPR]...", "print values as C does", .run = command_printf,
     .completion = COMPLETE_EXPRESSION, .examples = "printf \"%d: %.3f\\n\", $steps, s0.f16"},
    {"help", "h ?", "[COMMAND|expressions|locations]", "list the commands, or describe one",
     .run = command_help, .completion = COMPLETE_COMMAND},
    {"quit", "q exit", "[STATUS]", "leave", .run = command_quit},
    {0},
};

const char expression_help[] =
    "Expressions have C's operators and casts, and GDB's @ and {TYPE}ADDR.\n"
    "  x0  $r1  sp  esr_el1       registers, with or without $\n"
    "  v0.8h  q1.f16  d2.u8       lanes: an arrangement, or f16 f32 f64 bf16 u8..u64 s8..s64\n"
    "  v0.h[3]  s0.f16            one lane; h, s and d are floating point\n"
    "  cpsr.z  fpsr.ufc           flags\n"
    "  sum  table[2]  node->next  variables; quote one that has a register's name: 'x0'\n"
    "  *(f16 *)x1@8  buffer.f16   memory, seen as any type\n"
    "  $  $2  $steps              the last value printed, the second, and the step count\n"
    "  $mark                      a variable of your own, made by `set $mark = 1`\n"
    "Floating point is computed in double precision. A decimal that is compared with a half or a single is\n"
    "first rounded to that format, so a lane that prints as 0.1 equals 0.1.\n";

const char location_help[] =
    "A location is one of:\n"
    "  main          a function or a label\n"
    "  demo.c:12     a line, or the next that has code\n"
    "  12  +2  -1    a line of this file, or so many from this line\n"
    "  *main+8       the address that an expression gives; the * may be left out before 0x or $\n";
