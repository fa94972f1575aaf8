/* The TLB, through which blocks reach memory. It holds only what a walk would find, so no result depends on
 * what is in it. */
#pragma once

#include <string.h>

#include "isa/system/system.h"

INLINE size_t tlb_index(uint64_t address)
{
    return (uint32_t)address >> PAGE_BITS;
}

/* Whether the first level has a page, for the current exception level. */
INLINE bool tlb_holds(const Cpu *cpu, uint64_t address, AccessKind kind)
{
    const TlbTable *table = kind == ACCESS_WRITE ? &cpu->tlb.write : &cpu->tlb.read;
    return table->pages[tlb_index(address)] == (address | cpu->tlb.masks[0]);
}

/* The host memory behind `count` bytes of one page, or null if the access needs the slow path. It walks the
 * tables if it must. A store must follow before anything else is looked up, unless its page is open. */
uint8_t *tlb_find(Cpu *cpu, uint64_t address, unsigned count, AccessKind kind, bool privileged);
/* For a page that has just been found for a store: whether it is still cached, and is not guarded. */
bool tlb_is_open_to_stores(Cpu *cpu, uint64_t address, bool privileged);

/* Copies code from within one page. False if fetching it needs the slow path. */
INLINE bool tlb_fetch(Cpu *cpu, uint64_t address, void *bytes, unsigned count, bool privileged)
{
    const uint8_t *host = tlb_find(cpu, address, count, ACCESS_FETCH, privileged);
    if (host)
        memcpy(bytes, host, count);
    return host != NULL;
}

/* Follows a change of the exception level, of checks_unaligned or big_endian, or of the context. */
void tlb_refresh(Cpu *cpu);

INLINE Dependencies changed_domains(uint32_t old_dacr, uint32_t new_dacr)
{
    Dependencies changes = 0;
    for (uint32_t fields = old_dacr ^ new_dacr; fields; fields &= fields - 1)
        changes |= 1 << lowest_bit(fields) / 2;
    return changes;
}

INLINE Dependencies context_changes(const TranslationContext *from, const TranslationContext *to)
{
    return (from->roots[0] != to->roots[0] ? ON_TTBR0 : 0) | (from->roots[1] != to->roots[1] ? ON_TTBR1 : 0) |
           (to->pan && !from->pan ? ON_PAN : 0) | changed_domains(from->dacr, to->dacr);
}

/* Each of these forgets at least what it says. They leave blocks alone. */
void tlb_flush(Cpu *cpu);
void tlb_flush_range(Cpu *cpu, VirtualRange range);
/* Makes every later store to a physical page a miss, until it is opened again. */
void tlb_close_to_stores(Cpu *cpu, uint64_t physical);

/* Forgets every cached translation, of code and data. */
void forget_translations(Cpu *cpu);
