/* Moving the guest either way for GDB, and reporting why it stops. */
#pragma once

#include "sim/gdb/breakpoints.h"
#include "sim/gdb/replies.h"

typedef enum GdbPhase {
    GDB_STOPPED,
    GDB_RUNNING, /* gdb_advance() has work to do */
    /* These end the session. */
    GDB_DETACHED,
    GDB_KILLED,
    GDB_GUEST_EXITED,
} GdbPhase;

typedef enum ResumeAction {
    ACTION_STEP,
    ACTION_CONTINUE,
    ACTION_STEP_BACK,
    ACTION_CONTINUE_BACK
} ResumeAction;

typedef struct Execution {
    const GdbHost *host;
    Replies *replies;
    GdbBreakpointSet breakpoints;
    GdbPhase phase;
    ResumeAction action;
    char last_stop[64]; /* the reply that reported it */
    /* Why the guest could not go on when it last stopped. The message is empty if it could. */
    HalfstepStop fatal_stop;
    char fatal_message[1024];
} Execution;

/* Only marks the guest as running. execution_advance() moves it. */
void execution_resume(Execution *execution, ResumeAction action);
/* These two do nothing unless the guest is running. If it stops, they send the stop reply. */
void execution_advance(Execution *execution);
void execution_interrupt(Execution *execution);
