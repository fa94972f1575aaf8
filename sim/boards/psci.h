/* The firmware's Power State Coordination Interface, version 1.1, for a system with one processor. */
#pragma once

#include "isa/cpu.h"

/* Serves as BoardOps.firmware_call. */
void psci_call(Cpu *cpu);
