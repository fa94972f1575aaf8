/* What the performance monitors count of a slow-path step. */
#pragma once

#include "decoder/decoder.h"
#include "isa/cpu.h"

/* The StepEvents of the step that has just been taken. */
unsigned events_of_step(const Cpu *cpu, const Insn *insn);
