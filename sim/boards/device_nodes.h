/* The device-tree node of each kind of device, as its binding in Linux's documentation has it. */
#pragma once

#include "sim/boards/board_type.h"

DeviceDescriber describe_gicv2, describe_gicv3;
DeviceDescriber describe_pl011, describe_pl031, describe_pl061, describe_power_gpio;
DeviceDescriber describe_flash, describe_fw_cfg, describe_pcie, describe_secure_ram, describe_virtio;
