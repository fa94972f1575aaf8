/* The lines of the program's source files. */
#pragma once

#include "halfstep/symbols.h"
#include "sim/debugger/output/output.h"

/* Writes `count` lines from place->line on, and returns how many there were, or -1 without the file. */
int show_source(const Output *output, const HalfstepLine *place, int count);
