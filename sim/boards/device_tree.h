/* The flattened device tree that describes a machine to its guest. */
#pragma once

#include <libfdt.h>

#include "sim/boards/devices.h"

/* What the user has chosen to tell the guest. */
typedef struct TreeChoices {
    const char *command_line; /* may be null */
    uint64_t initrd_start, initrd_end;
} TreeChoices;

/* Each gives a packed tree for the caller to free, or sets the machine's error. The second starts from the
 * user's tree, and replaces only the nodes for RAM and PSCI. */
bool device_tree_make(HalfstepMachine *machine, const TreeChoices *choices, Blob *result);
bool device_tree_adapt(HalfstepMachine *machine, Blob given, const TreeChoices *choices, Blob *result);

/* ---- For the functions that describe devices */

/* A tree that is being written, with libfdt's sequential functions such as fdt_property_u32(). */
struct DeviceTree {
    void *fdt;
    const Cpu *cpu;
    /* What the interrupt controller's binding adds to the flags of a private interrupt. */
    uint32_t private_interrupt_flags;
    const DeviceRow *console, *secure_console;
};

/* The nodes that others refer to. */
enum { PHANDLE_CLOCK = 0x8000, PHANDLE_CONTROLLER, PHANDLE_POWER_GPIO };

/* The cells of an interrupt in the GIC's binding are its kind, its number among those, and its trigger. */
enum { TREE_SHARED, TREE_PRIVATE };
enum { FIRST_PRIVATE_INTERRUPT = 16, FIRST_SHARED_INTERRUPT = 32 };
enum { TREE_RISING_EDGE = 1, TREE_HIGH_LEVEL = 4 };

/* Adds a property that is a list of strings, which are given as one literal with \0 between them. */
#define tree_add_strings(tree, name, literal) fdt_property((tree)->fdt, name, literal, sizeof(literal))
/* Opens the node NAME@BASE. The caller closes it with fdt_end_node(). */
void tree_begin_device(DeviceTree *tree, const char *name, uint64_t base);
void tree_add_cells(DeviceTree *tree, const char *name, const uint32_t *cells, size_t count);
/* Adds a pair of an address and a size to "reg" for every two of `numbers`. */
void tree_add_reg(DeviceTree *tree, const uint64_t *numbers, size_t count);
