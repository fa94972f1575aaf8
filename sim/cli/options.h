/* Reading the command line. */
#pragma once

#include <getopt.h>

#include "sim/cli/command.h"
#include "sim/frontend/machine_options.h"

/* Prints the command's usage, and the MACHINE options if it has them. */
void cli_show_help(const CliCommand *command);

enum { CLI_DONE = -1, CLI_HELP_SHOWN = -2, CLI_FAILED = -3 };

/* getopt_long_only over a command's own options, consuming --help and, unless `machine` is null, the
 * MACHINE options on the way. Words after "--" become the guest's arguments. Returns the `val` (below 256)
 * of the next own option with optarg set, 1 for a plain word (in optarg), or a CLI_ value. Plain words
 * and the files of MACHINE options are protected as inputs. */
int cli_next_option(const CliCommand *command, int argc, char **argv, const char *short_options,
                    const struct option *own, MachineOptions *machine);
/* cli_next_option() calls this once it has read every option. It returns one of the CLI_ values. Like --help,
 * --dump-dtb is all that the command then does, and so gives CLI_HELP_SHOWN. */
int cli_finish_machine_options(MachineOptions *machine);
