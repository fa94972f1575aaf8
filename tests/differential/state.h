/* Everything that an unprivileged instruction can change. on_qemu.S knows the layout of State and Case. */
#pragma once

#include <stdio.h>

#include "fp/base.h"
#include "halfstep.h"

/* The scratch memory straddles a page boundary. */
enum { SCRATCH_BYTES = 512, SCRATCH_MIDDLE = 0x40801000, SCRATCH = SCRATCH_MIDDLE - SCRATCH_BYTES / 2 };

enum { PSTATE_THUMB = 1 << 5, PSTATE_USER32 = 0x10, PSTATE_SOFTWARE_STEP = 1 << 21 };

typedef struct State {
    uint64_t x[32]; /* the last is SP */
    uint64_t pc, pstate, fpcr, fpsr;
    uint64_t syndrome; /* of the exception that QEMU ended with */
    uint64_t faulted;
    uint8_t v[32][16];
    uint8_t memory[SCRATCH_BYTES];
} State;

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
HalfstepIsa parse_isa(const char *name);
HalfstepMachine *create_machine(HalfstepBoard board, HalfstepIsa isa);

/* The ways to run a block. */
typedef enum Engine {
    ENGINE_PORTABLE,
    ENGINE_HOST_SIMD,
    ENGINE_STITCHED_PORTABLE,
    ENGINE_STITCHED_FLAT,
    ENGINE_STITCHED,
    ENGINE_STITCHED_WHEN_HOT,
    ENGINES
} Engine;

extern const char *const engine_names[ENGINES];
HalfstepMachine *create_engine(Engine engine, HalfstepIsa isa);

unsigned opcode_size(HalfstepIsa isa, uint32_t opcode);
/* Returns the size. */
unsigned put_opcode(uint8_t *place, HalfstepIsa isa, uint32_t opcode);
/* BRK or BKPT, which stops a guest that has no vector table, even in an IT block. */
uint32_t stop_opcode(HalfstepIsa isa);

void set_general_registers(HalfstepMachine *machine, HalfstepIsa isa, const State *state);
void set_state(HalfstepMachine *machine, HalfstepIsa isa, const State *state);
void get_state(HalfstepMachine *machine, HalfstepIsa isa, State *state);
/* Clears what the instruction set lacks, and what is QEMU's own. */
void normalise_state(HalfstepIsa isa, State *state);

/* These print on one line. The masks are those of HalfstepStep. */
void print_inputs(HalfstepIsa isa, const State *state, uint32_t general, const uint64_t vector[2]);
void print_differences(HalfstepIsa isa, const State *expected, const State *actual);
