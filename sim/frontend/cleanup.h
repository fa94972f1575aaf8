/* What must be undone even if a signal ends the process. */
#pragma once

#include <stdbool.h>

/* Either or both of these. `path` names a file or an empty folder to remove, and `undo` must be safe to call
 * from a signal handler. */
typedef struct Cleanup {
    const char *path;
    void (*undo)(void);
    struct Cleanup *next;
} Cleanup;

/* The latest to be added is done first. A cleanup must stay where it is until it has been cancelled. */
void cleanup_add(Cleanup *cleanup);
/* Does nothing if it has not been added. */
void cleanup_cancel(Cleanup *cleanup);

/* Does the cleanups, and then lets the signal end the process. It serves as a handler too. */
void die_by_signal(int number);
/* Installs a handler, unless the caller of halfstep has asked for the signal to be ignored. */
void catch_signal(int number, void (*handler)(int));
/* Makes die_by_signal() the handler of the signals with which users and job schedulers end a process. */
void clean_up_at_fatal_signals(void);
/* fork(), but the child has no cleanups yet, and dies when its parent does, however that ends. */
int fork_dependent(void);
