/* The boards that a machine can be built on. */
#pragma once

#include "isa/board.h"
#include "isa/system/registers/timer.h"
#include "sim/devices/device.h"

/* What a machine is built with, or is used for. Each row of its board's table may depend on some of these. */
typedef enum BoardFeature {
    WITH_GICV2 = 1 << 0,
} BoardFeature;

typedef struct DeviceRow DeviceRow;
typedef struct DeviceTree DeviceTree;
/* Adds a device's nodes to the root of the device tree. */
typedef void DeviceDescriber(DeviceTree *tree, const DeviceRow *row);

/* One device of a board. */
struct DeviceRow {
    const char *name;
    uint64_t base, size;
    unsigned interrupt; /* its ID, if the type has an interrupt_level */
    const DeviceType *type;
    DeviceDescriber *describe; /* may be null */
    unsigned needs;            /* the BoardFeatures without which a machine lacks it */
};

typedef struct BoardType {
    BoardOps ops; /* their state is the HalfstepMachine */
    BoardTraits traits;
    /* The RAM that it starts with, unless another size is chosen. A warm reset puts the stack at its end. */
    uint64_t ram_base, ram_size;
    bool ram_appears_on_demand;
    /* If any device has an interrupt, one of them must be an interrupt controller. */
    const DeviceRow *devices;
    unsigned device_count; /* at most 64 */
    uint8_t timer_interrupts[TIMER_COUNT];
} BoardType;

enum { VIRT_GIC_BASE = 0x08000000 };

extern const BoardType virt_board, bare_board;
