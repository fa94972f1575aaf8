/* Arm semihosting: the guest's way to the console, files, the clock and its exit status. */
#pragma once

#include "halfstep.h"
#include "sim/devices/semihosting_files.h"

enum { SEMIHOSTING_MAX_HANDLES = 256 };

typedef enum HandleKind { HANDLE_FREE, HANDLE_INPUT, HANDLE_OUTPUT, HANDLE_FEATURES, HANDLE_FILE } HandleKind;

typedef struct Handle {
    HandleKind kind;
    int descriptor;    /* of a file */
    uint64_t position; /* in the list of features */
} Handle;

typedef struct Semihosting {
    Sandbox sandbox;
    Handle handles[SEMIHOSTING_MAX_HANDLES];
    char *command_line;            /* null is empty */
    int error;                     /* the host's errno for the last call that failed */
    unsigned reads_at_end;         /* SYS_READC calls in a row that found no more input */
    uint64_t heap_start, heap_end; /* free RAM, which the heap shares with a stack at its end */
} Semihosting;

void semihosting_init(Semihosting *host);
void semihosting_free(Semihosting *host);
/* Keeps the heap clear of something that has been loaded. */
void semihosting_reserve(Semihosting *host, uint64_t base, uint64_t size);
/* Performs the call in r0 and r1, or x0 and x1, and returns the new value of r0 or x0. It changes the
 * guest only through memory_write_virtual() and machine_exit(), so that history can log and replay it. */
uint64_t semihosting_call(HalfstepMachine *machine);
