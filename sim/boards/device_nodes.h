/* The device-tree node of each kind of device, as its binding in Linux's documentation has it. */
#pragma once

#include "sim/boards/board_type.h"

DeviceDescriber describe_gicv2;
