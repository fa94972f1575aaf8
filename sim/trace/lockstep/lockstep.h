/* Following a trace step by step. */
#pragma once

#include "sim/trace/findings/findings.h"
#include "sim/trace/read/step.h"

/* Frees the reader, which is null if memory has run out. */
void check_lockstep(Check *check, TraceReader *reader);
