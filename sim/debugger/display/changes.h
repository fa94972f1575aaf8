/* What a step did to registers, lanes, flags and memory. */
#pragma once

#include "sim/debugger/control/changes.h"
#include "sim/debugger/inferior/inferior.h"
#include "sim/debugger/output/output.h"

/* Compares what was noted with the machine as it is now. */
void show_changes(const Output *output, const Inferior *inferior, const Changes *changes, bool is_backward);
