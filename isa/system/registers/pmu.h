/* The performance monitors. A step is both one cycle and one instruction, and no other event is counted. */
#pragma once

#include "isa/cpu.h"

uint64_t pmu_read(Cpu *cpu, SystemRegisterId id);
void pmu_write(Cpu *cpu, SystemRegisterId id, uint64_t value);
