/* Turns a line of assembly into its word, with whichever assembler is installed. No shell sees the text. */
#pragma once

#include "halfstep.h"

/* Runs an installed assembler. False after an error has been reported. */
bool cli_assemble(const char *text, HalfstepIsa isa, uint32_t *word);
