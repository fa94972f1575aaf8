/* Arm semihosting: the guest's way to the console, files, the clock and its exit status. */
#pragma once

#include "halfstep.h"
#include "isa/cpu.h"
#include "sim/semihosting/sandbox.h"

enum { SEMIHOSTING_MAX_HANDLES = 256, SEMIHOSTING_KEPT_FILES = 64 };

typedef enum HandleKind {
    HANDLE_FREE,
    HANDLE_INPUT,
    HANDLE_OUTPUT,
    HANDLE_ERROR,
    HANDLE_FEATURES,
    HANDLE_FILE
} HandleKind;

typedef struct Handle {
    HandleKind kind;
    int descriptor;    /* of a file */
    uint64_t position; /* in the file, or the list of features */
    uint64_t serial;   /* tells this opening of a file from any other */
} Handle;

typedef struct Semihosting {
    Sandbox sandbox;
    Handle handles[SEMIHOSTING_MAX_HANDLES];
    char *command_line;            /* null is empty */
    int error;                     /* the host's errno for the last call that failed */
    unsigned reads_at_end;         /* SYS_READC calls in a row that found no more input */
    uint64_t heap_start, heap_end; /* free RAM, which the heap shares with a stack at its end */
    unsigned used;                 /* the only handle that the last call may have changed, */
    Handle used_before;            /* and what it was until then */
    uint64_t open_count, close_count;
    bool keeps_closed_files; /* the last few stay open on the host, as history may undo their closing */
    Handle closed[SEMIHOSTING_KEPT_FILES];
    bool has_checked_sandbox;
} Semihosting;

/* The heap starts as all of the given RAM. */
void semihosting_init(Semihosting *host, uint64_t ram_base, uint64_t ram_size);
void semihosting_free(Semihosting *host);
/* Returns as close() does. */
int semihosting_close_handle(Semihosting *host, Handle *handle);
void semihosting_close_all(Semihosting *host);
/* Makes a handle what it once was, or else leaves it closed if the host no longer has its file open. */
void semihosting_rewind_handle(Semihosting *host, unsigned number, Handle old);
/* Keeps the heap clear of something that has been loaded. */
void semihosting_reserve(Semihosting *host, uint64_t base, uint64_t size);
/* Performs the call in r0 and r1, or x0 and x1, and returns the new value of r0 or x0. It changes the
 * guest only through memory_write_virtual() and machine_exit(), so that history can log and replay it. */
uint64_t semihosting_call(HalfstepMachine *machine, Cpu *cpu);
