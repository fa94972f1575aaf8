/* The state of a lockstep check, shared by its parts. The simulator runs on a bare board, one step for each
 * step of the trace. After every step it holds the trace's values, so one difference does not breed more. */
#pragma once

#include "sim/trace/check/check.h"
#include "sim/trace/check/decode_cache.h"
#include "sim/trace/check/known_memory.h"
#include "sim/trace/check/names.h"

enum { RECENT_RING = 8, MAX_CARRIED = 16 };

/* Registers, as in a HalfstepStep. */
typedef struct RegisterSet {
    uint32_t general;
    uint64_t vector[2];
    bool pstate, fpsr, fpcr;
} RegisterSet;

/* What the trace has shown that it records. Until then, a dialect that may leave it out is excused. */
typedef struct Habits {
    bool sp, fpsr, skips, unchanged_vectors, physical;
} Habits;

typedef struct Lockstep {
    Check *check;
    HalfstepMachine *machine;
    const Ignore *ignore;
    Dialect dialect;
    TraceReader *reader;

    /* The current step. */
    TraceStep trace;
    const HalfstepStep *step;
    Executed executed;
    const DecodedOpcode *decoded; /* of `executed` */
    CoreState before;
    Divergence divergence;
    bool must_adopt; /* some value of the trace is not the simulator's */
    RegisterSet unknown_before;
    bool asked_if_open, is_open;
    uint64_t changed_load_line; /* of a load that was taken for a device's because its value had changed */

    RegisterSet unknown; /* `pstate` stands for the flags */
    bool knows_controls; /* the rest of PSTATE */
    bool is_m_profile;
    uint64_t entry;            /* of the program */
    bool translates, uses_mmu; /* the simulator has an MMU; the trace has turned one on */
    const char *why_untranslated;
    bool has_translated; /* the simulator has no MMU, and some physical address was not the virtual one */
    bool has_taken_exception;
    bool return_is_uncertain; /* QEMU took an exception, and did not say what it saved */
    uint32_t banks_visited;
    Habits habits;
    uint8_t system_written[SYSTEM_KEY_LIMIT / 8];
    TraceWrite carried[MAX_CARRIED]; /* RTL's records that may belong to the next instruction */
    unsigned carried_count;
    Executed recent[RECENT_RING];
    uint64_t recent_count;
    NameCache names;
    DecodeCache decode_cache;
    KnownMemory memory;
} Lockstep;

static inline void tally(Lockstep *lockstep, Tally which, uint64_t count)
{
    lockstep->check->tallies[which] += count;
}

static inline unsigned mode_before(const Lockstep *lockstep)
{
    return lockstep->before.values[HALFSTEP_PSTATE] & PSTATE_MODE;
}

static inline unsigned mode_now(const Lockstep *lockstep)
{
    return halfstep_get(lockstep->machine, HALFSTEP_PSTATE) & PSTATE_MODE;
}

/* Whether the simulator's step was an instruction, rather than an interrupt or a failed fetch, of this class.
 */
static inline bool step_has_class(const Lockstep *lockstep, HalfstepClass wanted)
{
    return lockstep->step->size && has_class(lockstep->decoded, wanted);
}

static inline bool step_aborted(const HalfstepStep *step)
{
    HalfstepException taken = halfstep_step_exception(step);
    return taken == HALFSTEP_EXCEPTION_DATA_ABORT || taken == HALFSTEP_EXCEPTION_PREFETCH_ABORT;
}

/* ---- start.c */

bool load_program(Lockstep *lockstep);
bool adopt_initial_state(Lockstep *lockstep);

/* ---- compare_registers.c */

void compare_registers(Lockstep *lockstep);
/* Gives the simulator every register value of the step. */
void adopt_registers(Lockstep *lockstep);
/* Takes back what the simulator's step did to the registers. */
void undo_registers(Lockstep *lockstep);
/* Brings `before` up to date for the next step. */
void remember_registers(Lockstep *lockstep);

/* ---- compare_memory.c */

/* Compares or learns the opcode, or supplies it if the trace does not. False if it is nowhere to be had. */
bool settle_opcode(Lockstep *lockstep);
/* Compares or learns what the trace reads, and puts it where the simulator will find it. */
void settle_loads(Lockstep *lockstep);
void compare_stores(Lockstep *lockstep);
/* Looks among the loads for the cause of the differences that were found. */
void blame_loads(Lockstep *lockstep);
void adopt_stores(Lockstep *lockstep);
/* For a step that is taken back. */
void forget_own_stores(Lockstep *lockstep);
/* Why the simulator's loads prove nothing, or TALLY_COUNT. */
Tally doubt_about_loads(Lockstep *lockstep);

/* ---- translation.c */

/* Decides, from the initial state, whether the simulator translates. */
void start_translating(Lockstep *lockstep);
void stop_translating(Lockstep *lockstep, const char *why);
/* For each system register that is written. */
void note_translation_control(Lockstep *lockstep, int id);
/* The address itself, unless the simulator translates it. */
uint64_t physical_address(Lockstep *lockstep, uint64_t address);
/* These two compare the physical addresses that the trace gives, and replace them with the simulator's. */
void locate_instruction(Lockstep *lockstep);
void locate_accesses(Lockstep *lockstep);
/* Whether the trace's abort may come from what is not simulated: at the PC, or in the step just taken. */
bool bus_may_refuse_fetch(Lockstep *lockstep);
bool abort_is_left_open(Lockstep *lockstep);

/* The physical address of a later byte of an access, which may lie in the next page. */
static inline uint64_t physical_byte(Lockstep *lockstep, uint64_t address, uint64_t physical, unsigned offset)
{
    bool is_in_page = !lockstep->translates || address % KNOWN_PAGE_BYTES + offset < KNOWN_PAGE_BYTES;
    return is_in_page ? physical + offset : physical_address(lockstep, address + offset);
}

/* ---- open_results.c */

/* Whether the architecture, or a gap in the trace, leaves this step's results open. Tallies it if so. */
bool results_are_open(Lockstep *lockstep);
bool has_unknown_inputs(const Lockstep *lockstep);
/* Whether the instruction is for the device alone to execute: a firmware call or its own system register. */
bool is_beyond_simulation(Lockstep *lockstep);
/* Notes what a semihosting call or a write to a system register has changed out of sight. */
void note_side_effects(Lockstep *lockstep);
/* What the simulator's step would have done but for its data abort, or null. Some of that may have happened
 * on a device, if it makes several accesses. */
const HalfstepStep *step_without_abort(Lockstep *lockstep);
/* Whether the trace's exception comes from its MMU or its bus. */
bool trace_aborts(Lockstep *lockstep);
/* The exception that a QEMU log has taken without a word, judging by where it goes next. */
TraceException infer_exception(Lockstep *lockstep);

static inline bool is_device_address(uint64_t address)
{
    return address >= 0x08000000 && address < 0x0a004000; /* on the virt board */
}
