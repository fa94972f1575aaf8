/* What a machine keeps from loading and booting. */
#pragma once

#include "sim/devices/device.h"

typedef struct BootState {
    bool has_booted, has_bios;
    FirmwarePayload payload;
    Blob device_tree;
    HalfstepLoadedRange *loaded;
    size_t loaded_count;
    bool gets_flash; /* though it is not booted */
    /* Whether anything has been loaded where a device tree may go. */
    bool uses_start_of_flash, uses_start_of_ram;
    uint64_t end_in_ram;         /* of the highest thing that has been loaded into the board's RAM, or 0 */
    bool follows_linux_protocol; /* it is given the address of the device tree in a register */
} BootState;

void boot_free(BootState *boot);
/* Keeps the heap, an initrd and the device tree clear of something that has been loaded. */
void boot_reserve(HalfstepMachine *machine, uint64_t base, uint64_t size);
