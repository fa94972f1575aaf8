/* The options that describe a machine, and setting up the machine that they describe. */
#pragma once

#include "halfstep/boot.h"

enum { MAX_OPTION_REPEATS = 64 };

/* The MACHINE options. Start from MACHINE_OPTIONS_DEFAULT. */
typedef struct MachineOptions {
    uint64_t max_steps;
    HalfstepVirtOptions board;
    const char *cpu, *fs_root, *entry, *isa;
    const char *ram[MAX_OPTION_REPEATS], *images[MAX_OPTION_REPEATS];
    unsigned ram_count, image_count;
    HalfstepReset reset;
    bool strict;
    const char *program; /* may be null when there is a --load */
    int argument_count;  /* of the guest's arguments, which follow the program */
    char **arguments;
} MachineOptions;

#define MACHINE_OPTIONS_DEFAULT \
    ((MachineOptions){.max_steps = HALFSTEP_FOREVER, .board.struct_size = sizeof(HalfstepVirtOptions)})

/* A virt machine with the program loaded and its console on the standard streams, or null after an error
 * has been reported. */
HalfstepMachine *create_machine(const MachineOptions *options);
