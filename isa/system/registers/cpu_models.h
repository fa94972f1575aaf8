/* What each model of processor says of itself in its ID registers. */
#pragma once

#include "isa/cpu.h"

void set_id_registers(Cpu *cpu);
uint64_t selected_cache_geometry(const Cpu *cpu);
unsigned physical_address_bits(const Cpu *cpu);
