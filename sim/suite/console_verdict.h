/* --pass-on and --fail-on: judging a run by the lines on its console. */
#pragma once

#include "halfstep.h"
#include "sim/suite/line_patterns.h"

typedef enum ConsoleVerdict { VERDICT_NONE, VERDICT_PASS, VERDICT_FAIL } ConsoleVerdict;

typedef struct ConsoleWatch ConsoleWatch;

/* Comes between the machine and its console, whose context `write_stderr` gets too. The step that completes a
 * matching line ends the run with HALFSTEP_INTERRUPTED. Null if memory has run out. Free it with free(). */
ConsoleWatch *console_watch_start(const VerdictPatterns *patterns, HalfstepMachine *machine,
                                  const HalfstepConsole *console, HalfstepWriter write_stderr);
/* Call it before each stretch of the run, which may take as many steps as it returns. That is 0 once there is
 * a verdict. */
uint64_t console_watch_poll(ConsoleWatch *watch);
/* The guest will print no more, so a line that it has left unfinished counts as it is. */
void console_watch_finish(ConsoleWatch *watch);

/* `watch` may be null. */
ConsoleVerdict console_verdict(const ConsoleWatch *watch);
/* Why the run fails, in one line, or null if the console gives no reason. A run that has failed in another
 * way, such as by getting stuck, needs none. `watch` may be null. */
const char *console_failure(ConsoleWatch *watch, HalfstepStop stop);
