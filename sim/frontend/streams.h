/* The standard streams, which the guest's console shares with halfstep's own messages. */
#pragma once

#include <signal.h>

#include "halfstep.h"
#include "sim/frontend/exit_status.h"

/* Prints "halfstep: MESSAGE" on standard error and returns EXIT_UNUSABLE. */
int report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Sends on what is buffered for standard output. The first failure is reported, and every call from then on
 * returns false. */
bool flush_output(void);

/* The guest's console on the standard streams. Output is buffered: see flush_output(). */
extern const HalfstepConsole standard_console;
/* For halfstep_set_stderr(). It needs no context, and keeps its place among what goes to standard output. */
bool write_standard_error(void *context, const void *bytes, size_t size);
/* Puts the guest's three streams, and the machine's warnings, on halfstep's own. */
void use_standard_streams(HalfstepMachine *machine);
/* For a signal handler to set to its number. While it is not 0, the console does not wait for input. */
extern volatile sig_atomic_t caught_signal;

/* How often a wait looks at caught_signal. Only a signal that comes just before the wait begins takes this
 * long to be noticed. */
enum { SIGNAL_CHECK_MILLISECONDS = 200 };
