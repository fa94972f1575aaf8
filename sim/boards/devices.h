/* The built-in devices of one machine, made from its board's table, and the wiring of their interrupts. */
#pragma once

#include "sim/boards/board_type.h"

typedef struct Device {
    const DeviceRow *row;
    void *state;  /* within Devices.states */
    bool is_idle; /* its line is up to date, and cannot change before the next access */
} Device;

typedef struct Devices {
    const BoardType *board;
    Device *list;             /* those that the machine has, and then one whose row is null */
    const Device *controller; /* null if there is no interrupt controller */
    HalfstepConsole console, console_without_input;
    DeviceBus bus;
    /* The state of every device, in one piece so that a checkpoint can copy it. */
    uint8_t *states;
    size_t states_size;
} Devices;

/* Starts with no device. False if the host is out of memory. Either way it needs devices_free(). */
bool devices_init(Devices *devices, const BoardType *board, HalfstepConsole console, DeviceBus bus);
/* Adds the device of one of the board's rows, and resets it. Null if the host is out of memory. */
Device *devices_add(Devices *devices, const DeviceRow *row);
void devices_free(Devices *devices);
void devices_reset(Devices *devices);
/* Puts back a copy of `states`. */
void devices_restore(Devices *devices, const uint8_t *states);
void devices_access(const Devices *devices, Device *device, const Cpu *cpu, Access *access);
/* Drives a line that no built-in device does, and has the processor look at it before its next step. Returns
 * whether that changed the level. */
bool devices_set_line(const Devices *devices, Cpu *cpu, unsigned id, bool level);

/* These three do the work of the BoardOps of the same names, for a board with an interrupt controller. */
uint64_t devices_access_gic(const Devices *devices, Cpu *cpu, GicAccess access, SystemRegisterId id,
                            uint64_t value);
void devices_poll(const Devices *devices, Cpu *cpu);
bool devices_wait_for_interrupt(const Devices *devices, Cpu *cpu, bool even_if_masked);
