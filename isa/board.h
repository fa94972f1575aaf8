/* What the processor asks of the board around it. sim/ provides these. */
#pragma once

#include "isa/system/system.h"

/* The host memory of a physical page, if accesses of this kind to `virtual_page` may bypass the board from
 * now until the next tlb_flush(); otherwise null. */
uint8_t *board_direct_page(Cpu *cpu, uint64_t virtual_page, uint64_t physical_page, AccessKind kind);
/* An access of 1 to 8 bytes within a page, to RAM or a device. False if nothing answers. */
bool board_access(Cpu *cpu, Access *access);
/* Reads RAM with no side effect, for fetches and table walks. False if there is none. */
bool board_peek(Cpu *cpu, uint64_t physical, void *bytes, unsigned size);

/* For the bare board: whether the MMU works. */
bool board_translates(const Cpu *cpu);

void board_semihosting_call(Cpu *cpu);
/* An HVC or SMC that no exception level handles. False if the firmware does not answer to it. */
bool board_firmware_call(Cpu *cpu);
/* Moves the clock on to the next interrupt. False if none can come; one that is masked in PSTATE counts
 * only if `even_if_masked`. */
bool board_wait_for_interrupt(Cpu *cpu, bool even_if_masked);
