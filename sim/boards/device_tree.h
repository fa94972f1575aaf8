/* The flattened device tree that describes a machine to its guest. */
#pragma once

#include <libfdt.h>

#include "sim/boards/devices.h"

/* A tree that is being written, with libfdt's sequential functions such as fdt_property_u32(). */
struct DeviceTree {
    void *fdt;
    const Cpu *cpu;
    /* What the interrupt controller's binding adds to the flags of a private interrupt. */
    uint32_t private_interrupt_flags;
};

/* The nodes that others refer to. */
enum { PHANDLE_CLOCK = 0x8000, PHANDLE_CONTROLLER, PHANDLE_GPIO, PHANDLE_SECURE_GPIO };

/* Opens the node NAME@BASE. The caller closes it with fdt_end_node(). */
void tree_begin_device(DeviceTree *tree, const char *name, uint64_t base);
void tree_add_cells(DeviceTree *tree, const char *name, const uint32_t *cells, size_t count);
/* Adds a pair of an address and a size to "reg" for every two of `numbers`. */
void tree_add_reg(DeviceTree *tree, const uint64_t *numbers, size_t count);
