/* A processor's registers by their public ids, for a processor that may belong to no machine. */
#pragma once

#include "isa/cpu.h"

/* As halfstep_register_name() and halfstep_get(). */
const char *register_name(const Cpu *cpu, int id);
uint64_t register_value(Cpu *cpu, int id);
