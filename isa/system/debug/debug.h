/* Self-hosted debug: the breakpoints, watchpoints, vector catch and software step that a guest sets up for
 * itself. They are looked for only on the slow path, which every step takes while sys.debug_is_armed. */
#pragma once

#include "isa/system/system.h"

enum { BREAKPOINTS = 6, CONTEXT_BREAKPOINTS = 2, WATCHPOINTS = 4 };

/* ---- events.c. Each check raises its exception, or returns. */

/* Whether one could be taken at this level, if PSTATE.D allowed it. */
bool debug_event_is_possible(const Cpu *cpu);
bool debug_exceptions_are_enabled(const Cpu *cpu);
/* For Exception.el. */
unsigned debug_exception_level(const Cpu *cpu);

bool software_step_is_active(const Cpu *cpu);
bool software_step_is_pending(const Cpu *cpu);
/* The breakpoint or vector catch that the instruction at the PC would meet, if any. */
HalfstepException breakpoint_event(const Cpu *cpu);
/* For one of those three. */
_Noreturn void raise_debug_exception(Cpu *cpu, HalfstepException kind);
void check_watchpoints(Cpu *cpu, uint64_t address, unsigned count, AccessKind kind, bool unprivileged);
/* DC IVAC counts as a store to the whole line. */
void check_watchpoints_on_line(Cpu *cpu, uint64_t address);

/* ---- comparators.c */

bool any_comparator_is_enabled(const Cpu *cpu);
/* Each returns the number of the first that matches, or -1. `el` is the level whose privilege the access has.
 */
int matching_breakpoint(const Cpu *cpu);
int matching_watchpoint(const Cpu *cpu, uint64_t byte_address, bool is_write, unsigned el);
bool vector_catch_matches(const Cpu *cpu);

/* ---- registers.c */

/* Those whose value is not simply what was last written. */
bool is_active_debug_register(SystemRegisterId id);
uint64_t debug_read(const Cpu *cpu, SystemRegisterId id);
void debug_write(Cpu *cpu, SystemRegisterId id, uint64_t value);
/* What an instruction does by reading a register, and a debugger does not. */
void note_debug_read(Cpu *cpu, SystemRegisterId id);
/* Sets DBGDSCR.MOE, for a debug exception that is taken in AArch32. */
void note_method_of_entry(Cpu *cpu, HalfstepException kind);
