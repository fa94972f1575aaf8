/* One session of GDB's remote protocol: bytes in, bytes out. It knows nothing of sockets. */
#pragma once

#include "halfstep.h"

/* What a session is about, and where its bytes go. */
typedef struct GdbHost {
    HalfstepMachine *machine; /* it should be recording history */
    uint64_t max_steps;       /* the guest goes no further than this step count */
    void *context;
    void (*send)(void *context, const void *bytes, size_t size);
    /* halfstep_run(), or something around it. After HALFSTEP_INTERRUPTED the guest counts as running. */
    HalfstepStop (*run)(void *context, uint64_t max_steps);
} GdbHost;

typedef enum GdbPhase {
    GDB_STOPPED,
    GDB_RUNNING, /* gdb_advance() has work to do */
    /* These end the session. */
    GDB_DETACHED,
    GDB_KILLED,
    GDB_GUEST_EXITED,
} GdbPhase;

typedef struct GdbStub GdbStub;

/* Null if the host is out of memory. */
GdbStub *gdb_open(const GdbHost *host);
/* Also removes the session's breakpoints and watchpoints. */
void gdb_close(GdbStub *stub);

/* Takes any bytes at all, in pieces of any size. */
void gdb_receive(GdbStub *stub, const void *bytes, size_t size);
/* Runs the guest a little further. halfstep_interrupt() makes it return early, with nothing lost. */
void gdb_advance(GdbStub *stub);
GdbPhase gdb_phase(const GdbStub *stub);
/* Why the guest could not go on when it last stopped, or null if it could. `stop` is set too. */
const char *gdb_obstacle(const GdbStub *stub, HalfstepStop *stop);
