/* Choosing how the virt board is built. */
#ifndef HALFSTEP_BOOT_H
#define HALFSTEP_BOOT_H

#include "../halfstep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A member that is zero has its default. */
typedef struct HalfstepVirtOptions {
    size_t struct_size;
    uint64_t memory_size; /* of the RAM at 0x40000000, in whole 4 KiB pages; 256 MiB by default */
} HalfstepVirtOptions;

/* As halfstep_create(HALFSTEP_BOARD_VIRT). If it returns null, it has written why to `error`. */
HalfstepMachine *halfstep_create_virt(const HalfstepVirtOptions *options, char *error, size_t error_size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
