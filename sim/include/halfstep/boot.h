/* Choosing how the virt board is built, and booting firmware and kernels on it. */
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
    uint64_t gic_version; /* 2, the default, or 3 */
} HalfstepVirtOptions;

/* As halfstep_create(HALFSTEP_BOARD_VIRT). If it returns null, it has written why to `error`. */
HalfstepMachine *halfstep_create_virt(const HalfstepVirtOptions *options, char *error, size_t error_size);

/* The files and the text mean what they mean to QEMU's options of the same names. Any may be null. */
typedef struct HalfstepBoot {
    size_t struct_size;
    const char *bios, *kernel, *initrd, *append, *dtb;
    HalfstepIsa isa; /* of firmware or a kernel whose file does not say */
} HalfstepBoot;

/* Loads the firmware or kernel, and resets the CPU to start it. Then it adds the rest of QEMU's devices,
 * wherever you have not put RAM or a device of your own, and gives the guest a device tree. With neither
 * firmware nor a kernel, it does the same for the program that has been loaded, but leaves out the flash and
 * the PCIe windows, so that a stray pointer aborts. If nothing has been loaded and the PC is still 0, it
 * leaves out nothing. Call it once, after configuring. If it fails, the machine is fit only to be destroyed.
 */
bool halfstep_boot(HalfstepMachine *machine, const HalfstepBoot *boot);
/* Whether halfstep_boot(), given neither firmware nor a kernel, would give the second bank of flash to what
 * has been loaded. It does for a file that looks like firmware, by rules that later releases may widen. The
 * bare board gives the answer that the virt board would. */
bool halfstep_program_gets_flash(const HalfstepMachine *machine);
/* The flattened device tree of a machine that has booted, or null. It lasts as long as the machine. */
const void *halfstep_device_tree(HalfstepMachine *machine, size_t *size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
