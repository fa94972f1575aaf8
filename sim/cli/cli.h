/* What the commands share: exit statuses, messages, and the options that describe a machine. */
#pragma once

#include <getopt.h>
#include <signal.h>

#include "halfstep.h"
#include "halfstep/symbols.h"

enum { EXIT_DIFFERENT = 1, EXIT_LIMIT = 124, EXIT_UNUSABLE = 125, EXIT_STUCK = 126, EXIT_INTERRUPTED = 130 };

/* Each command lives in sim/cli/command_NAME.c and is listed in main.c. argv[0] is its name. */
typedef struct CliCommand {
    const char *name, *summary, *usage;
    int (*run)(int argc, char **argv);
} CliCommand;

extern const CliCommand run_command, debug_command, check_command, test_command, eval_command, disasm_command;

/* Prints the usage, which starts with the synopsis after "halfstep ", and the MACHINE options if it has them.
 */
void cli_show_help(const CliCommand *command);

/* Prints "halfstep: MESSAGE" on standard error and returns EXIT_UNUSABLE. */
int cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Sends on what is buffered for standard output. Reports the first failure, and returns false from then on.
 */
bool cli_flush_output(void);
/* Whether `typed` is a slip of the keyboard away from `name`. */
bool cli_resembles(const char *typed, const char *name);
/* A decimal or 0x number, with an optional K, M or G. Reports a bad one as the value of `option`. */
bool cli_parse_number(const char *option, const char *text, uint64_t *value);
bool cli_parse_isa(const char *text, HalfstepIsa *isa);

enum { CLI_MAX_REPEATS = 64 };

/* The MACHINE options. Start from MACHINE_OPTIONS_DEFAULT. */
typedef struct MachineOptions {
    uint64_t max_steps;
    const char *cpu, *fs_root, *entry, *isa;
    const char *ram[CLI_MAX_REPEATS], *images[CLI_MAX_REPEATS];
    unsigned ram_count, image_count;
    HalfstepReset reset;
    bool strict;
    const char *program; /* may be null when there is a --load */
    int argument_count;  /* of the guest's arguments, which follow the program */
    char **arguments;
} MachineOptions;

#define MACHINE_OPTIONS_DEFAULT ((MachineOptions){.max_steps = HALFSTEP_FOREVER})

enum { CLI_DONE = -1, CLI_HELP_SHOWN = -2, CLI_FAILED = -3 };

/* getopt_long_only over a command's own options, consuming --help and, unless `machine` is null, the
 * MACHINE options on the way. Words after "--" become the guest's arguments. Returns the `val` (below 256)
 * of the next own option with optarg set, 1 for a plain word (in optarg), or a CLI_ value. */
int cli_next_option(const CliCommand *command, int argc, char **argv, const char *short_options,
                    const struct option *own, MachineOptions *machine);

/* The guest's console on the standard streams. Output is buffered: see cli_flush_output(). */
extern const HalfstepConsole cli_console;
/* For a signal handler to set to its number. While it is not 0, the console does not wait for input. */
extern volatile sig_atomic_t cli_caught_signal;

/* A virt machine with the program loaded and its console on the standard streams, or null after an error
 * has been reported. */
HalfstepMachine *cli_create_machine(const MachineOptions *options);

/* Says on standard error why a run ended, unless the guest exited, and returns the exit status for it.
 * `symbols` may be null. */
int cli_report_stop(HalfstepMachine *machine, HalfstepStop stop, HalfstepSymbols *symbols);
