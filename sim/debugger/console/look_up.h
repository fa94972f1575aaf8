/* From what was typed to a command, or to what may have been meant. */
#pragma once

#include "sim/debugger/console/command.h"
#include "sim/debugger/output/output.h"

enum { MAX_COMMAND_NAME = 40 };

/* Finds the command that a line starts with, and moves `*line` to its arguments. Null if there is none: then
 * `family` is such as "info " if the first word was good, and `*line` is at the word that was not. */
const Command *find_command(const CommandGroup *table, const char **line, char family[MAX_COMMAND_NAME]);
/* The word that follows `family` in the command's name, or null if it is not of that family. */
const char *command_word(const Command *command, const char *family, char word[MAX_COMMAND_NAME]);
/* Says why find_command() found nothing, and what may have been meant. Returns false. */
bool reject_command(Output *output, const CommandGroup *table, const char *family, const char *text);
