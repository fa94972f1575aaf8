/* Images that are written as text: Intel HEX, Motorola S-records, and the hex of Verilog's $readmemh. */
#ifndef HALFSTEP_HEX_H
#define HALFSTEP_HEX_H

#include "../halfstep.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Whether a file is meant as such an image, by its first lines and its name. It may still be damaged. */
bool halfstep_is_hex_image(const char *path);

/* A member that is zero has its default. */
typedef struct HalfstepHexOptions {
    size_t struct_size;
    uint64_t address; /* moves the image so that its lowest byte is here; by default it stays where it says */
    /* As halfstep_load_elf() does, gives it a stack and a heap, and resets the CPU to its entry point. */
    bool is_program;
    HalfstepIsa isa; /* of a program, which the file does not give; but an odd entry point means T32 */
} HalfstepHexOptions;

/* Adds RAM under the image if there is none. Unless null, `entry` gets the file's start address, or else its
 * lowest address. */
bool halfstep_load_hex(HalfstepMachine *machine, const char *path, const HalfstepHexOptions *options,
                       uint64_t *entry);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
