/* The built-in devices of the virt board. */
#pragma once

#include "halfstep.h"
#include "sim/devices/gic.h"
#include "sim/devices/uart.h"

/* Plain data, so that a checkpoint can copy it. */
typedef struct Devices {
    Gic gic;
    Uart uart;
} Devices;

/* Maps the devices. Called once, and only for the virt board. */
bool devices_attach(HalfstepMachine *machine);
/* Whether a device is one of these, and not one that the user has added. */
bool devices_include(const HalfstepDevice *device);
void devices_reset(HalfstepMachine *machine);
/* Called before a step once cpu.steps has reached cpu.next_event. Sets the next next_event, which depends
 * on guest state alone, and raises any interrupt that is due. */
void devices_poll(HalfstepMachine *machine);
