/* The firmware's Power State Coordination Interface, version 1.1, for a system with one processor. */
#pragma once

#include "isa/cpu.h"

/* Whether the call that the registers hold asks to turn on a processor other than this one. */
bool psci_starts_another_processor(const Cpu *cpu);
/* Serves as BoardOps.firmware_call. */
void psci_call(Cpu *cpu);
