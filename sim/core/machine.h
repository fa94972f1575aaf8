/* A machine: the processor and everything around it. */
#pragma once

#include <stdatomic.h>

#include "decoder/decoder.h"
#include "sim/core/blocks/cache.h"
#include "sim/core/breakpoints.h"
#include "sim/core/memory.h"
#include "sim/devices/devices.h"
#include "sim/semihosting/semihosting.h"

#define VIRT_RAM_BASE UINT64_C(0x40000000)
#define VIRT_RAM_SIZE (UINT64_C(256) << 20)

/* Whether the machine can go on. A checkpoint copies it. */
typedef struct RunState {
    bool exited;
    int exit_status;
    bool has_branched;
    uint64_t last_branch;
} RunState;

enum { DECODED_ENTRIES = 1024 };

struct HalfstepMachine {
    Cpu cpu;
    RunState state;
    Memory memory;
    BlockCache blocks;
    Breakpoints breakpoints;
    Devices devices;
    Semihosting semihosting;
    struct History *history;    /* null unless it is being recorded */
    struct EventLog *event_log; /* null unless floating-point operations are being recorded */
    struct DryRun *dry_run;     /* null until an instruction has been explained */
    bool is_dry_run;            /* see explain/dry_run.h */
    HalfstepConsole console;
    HalfstepReset reset;
    bool translates; /* though the board is bare */
    bool uses_host_paths;
    bool host_failed;    /* the current step ends the run with HALFSTEP_HOST_ERROR */
    bool step_abandoned; /* it does not count, and ends the run with HALFSTEP_INTERRUPTED */
    atomic_bool interrupt_requested;
    HalfstepObserver observer;
    void *observer_context;
    uint64_t slow_path_steps; /* those attempted outside blocks, which tests count */
    HalfstepStep last_step;
    int last_system_writes[MAX_SYSTEM_WRITES];
    HalfstepAccess last_accesses[MAX_ACCESSES];
    char error[1024];
    Insn decoded[DECODED_ENTRIES]; /* by slow-path steps, of which a trace takes millions */
};

INLINE HalfstepMachine *machine_of(Cpu *cpu)
{
    return (HalfstepMachine *)cpu;
}

/* Sets halfstep_error() and returns false. */
bool machine_fail(HalfstepMachine *machine, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Ends the run once the current step is complete. */
void machine_exit(HalfstepMachine *machine, int status);
/* Gives the current step up before it has had an effect, so that the next run starts with it again. */
_Noreturn void machine_abandon_step(HalfstepMachine *machine);

/* The guest's console, for semihosting and the UART alike. Reading returns as HalfstepConsole.read does,
 * but a wait that is cut short abandons the step. */
void console_write(HalfstepMachine *machine, const void *bytes, size_t size);
ptrdiff_t console_read(HalfstepMachine *machine, void *bytes, size_t size, bool wait);
