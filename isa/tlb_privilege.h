/* The TLB keeps a kernel's pages while EL0 runs, so that a system call need not find them again. */
#pragma once

#include "isa/cpu.h"

/* On the way to EL0 and back, for the pages that were added since the processor was last there. */
void tlb_hide_privileged(Cpu *cpu);
void tlb_show_privileged(Cpu *cpu);
