/* What the commands share: their description, and the reading of their options. */
#pragma once

#include <getopt.h>

#include "sim/frontend/machine_options.h"

/* Each command lives in sim/cli/command_NAME.c and is listed in main.c. argv[0] is its name. */
typedef struct CliCommand {
    const char *name, *summary, *usage;
    int (*run)(int argc, char **argv);
} CliCommand;

extern const CliCommand run_command, debug_command, check_command, test_command, eval_command, disasm_command;

/* Prints the usage, which starts with the synopsis after "halfstep ", and the MACHINE options if it has them.
 */
void cli_show_help(const CliCommand *command);

enum { CLI_DONE = -1, CLI_HELP_SHOWN = -2, CLI_FAILED = -3 };

/* getopt_long_only over a command's own options, consuming --help and, unless `machine` is null, the
 * MACHINE options on the way. Words after "--" become the guest's arguments. Returns the `val` (below 256)
 * of the next own option with optarg set, 1 for a plain word (in optarg), or a CLI_ value. */
int cli_next_option(const CliCommand *command, int argc, char **argv, const char *short_options,
                    const struct option *own, MachineOptions *machine);
