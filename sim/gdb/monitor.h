/* GDB's `monitor` command: what halfstep can tell and GDB has no words for. */
#pragma once

#include "sim/gdb/replies.h"

enum { MAX_MONITOR_COMMAND = 256 };

/* Shows the answer on GDB's console, or else why there is none and returns false. It writes into `line`. */
bool perform_monitor_command(HalfstepMachine *machine, Replies *replies, char *line);
