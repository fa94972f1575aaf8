/* Follows which code pages are mapped in each space, so that blocks outlive changes to the tables and context
 * switches. Only the blocks of an attached page can be reached. */
#pragma once

#include "isa/system/mmu/mmu.h"
#include "sim/core/blocks/store.h"

/* `walk` has just led to the page, whose number is `code`. */
void attach_page(Cpu *cpu, BlockStore *store, uint32_t code, const Walk *walk);
void detach_page(BlockStore *store, CodePage *page);
/* Returns the current space, having seen to it that every attached page there is still mapped. */
unsigned enter_space(Cpu *cpu, BlockStore *store);
