/* The boards that a machine can be built on. */
#pragma once

#include "isa/board.h"
#include "isa/system/registers/timer.h"
#include "sim/devices/device.h"

/* One device of a board. */
typedef struct DeviceRow {
    const char *name;
    uint64_t base, size;
    unsigned interrupt; /* its ID, if the type has an interrupt_level */
    const DeviceType *type;
} DeviceRow;

typedef struct BoardType {
    BoardOps ops; /* their state is the HalfstepMachine */
    BoardTraits traits;
    /* The RAM that it starts with. A warm reset puts the stack at its end. */
    uint64_t ram_base, ram_size;
    bool ram_appears_on_demand;
    /* If any device has an interrupt, one of them must be an interrupt controller. */
    const DeviceRow *devices;
    unsigned device_count;
    uint8_t timer_interrupts[TIMER_COUNT];
} BoardType;

enum { VIRT_GIC_BASE = 0x08000000 };

extern const BoardType virt_board, bare_board;
