/* Following a trace step by step. */
#pragma once

#include "sim/trace/findings/findings.h"

void check_lockstep(Check *check, bool is_qemu);
