/* The command table, which drives look-up, help, completion and suggestions, and the commands in it. */
#pragma once

#include "sim/debugger/session.h"

typedef enum Completion {
    COMPLETE_NOTHING,
    COMPLETE_EXPRESSION,
    COMPLETE_LOCATION,
    COMPLETE_FP_EVENT,
    COMPLETE_FILE,
    COMPLETE_COMMAND,
} Completion;

typedef enum Repetition { REPEAT_NEVER, REPEAT_SAME, REPEAT_ONWARD /* without its arguments */ } Repetition;

/* `arguments` has no blanks at either end. A command that returns false has called session_fail(). */
typedef bool CommandHandler(Session *session, const char *arguments);

typedef struct Command {
    const char *name;      /* one word, or two for a member of a family such as "info" */
    const char *aliases;   /* for its last word, with blanks between */
    const char *arguments; /* required unless they start with '['; empty if there are none */
    const char *summary;
    CommandHandler *run;
    Completion completion;
    Repetition repetition;
    const char *details, *examples; /* lines; either may be null */
    const char *heading;            /* starts a group in `help` */
} Command;

extern const Command console_commands[]; /* ends with a null name */
/* What `help expressions` and `help locations` say. */
extern const char expression_help[], location_help[];

enum { MAX_COMMAND_NAME = 40 };

/* Finds the command that a line starts with, and moves `*line` to its arguments. Null if there is none: then
 * `family` is such as "info " if the first word was good, and `*line` is at the word that was not. */
const Command *find_console_command(const char **line, char family[MAX_COMMAND_NAME]);
/* The word that follows `family` in the command's name, or null if it is not of that family. */
const char *command_word(const Command *command, const char *family, char word[MAX_COMMAND_NAME]);
/* Says why find_console_command() found nothing, and what may have been meant. */
bool reject_console_command(Session *session, const char *family, const char *text);

/* Adds to a list of commands, which may be null. */
bool append_lines(Session *session, char **lines, const char *more, const char *ending);
bool execute_line(Session *session, const char *line);
bool execute_script(Session *session, const char *path);
/* These two execute lines until the input or the session ends. */
void read_terminal(Session *session);
void read_standard_input(Session *session);
void install_completion(Session *session);

/* Writes what `display` has asked for. */
void show_displays(Session *session);
/* After the program has been loaded again. */
void relocate_breakpoints(Session *session);
void delete_stop_point(Session *session, StopPoint *point);
/* Evaluates what a watchpoint is to watch; a bare address means the word there. */
bool prepare_watch(Session *session, const char *text, StopPoint *point);
/* Writes "Breakpoint 1", "Watchpoint 2: sum" or "Catchpoint 3 (fp underflow)". */
void print_stop_point_title(const Session *session, const StopPoint *point);
/* Whether the text starts with "TARGET =". */
bool is_assignment(Session *session, const char *text);
/* Carries out "TARGET = VALUE", and gives the target. */
bool session_assign(Session *session, const char *text, Operand *target);
/* Writes "$1 = VALUE" and remembers the value. */
bool show_value(Session *session, Operand value, char letter);

CommandHandler command_run, command_start, command_starti, command_continue, command_stepi, command_nexti,
    command_step, command_next, command_finish, command_until;
CommandHandler command_reverse_stepi, command_reverse_nexti, command_reverse_step, command_reverse_next,
    command_reverse_continue, command_reverse_finish, command_last_write, command_seek, command_info_record;
CommandHandler command_break, command_tbreak, command_watch, command_rwatch, command_awatch, command_catch_fp,
    command_catch_insn, command_catch_exception, command_condition, command_ignore, command_commands,
    command_enable, command_disable, command_delete, command_clear, command_info_breakpoints;
CommandHandler command_explain, command_print, command_examine, command_display, command_undisplay,
    command_info_registers, command_info_all_registers, command_info_locals, command_info_args,
    command_info_display, command_info_symbol, command_info_line, command_disassemble, command_list,
    command_backtrace, command_frame, command_up, command_down, command_info_frame, command_translate;
CommandHandler command_set, command_view, command_source, command_echo, command_printf, command_help,
    command_quit;
