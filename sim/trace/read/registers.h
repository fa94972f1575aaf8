/* The registers that every trace format shares: their names, and a copy of their values. */
#pragma once

#include "halfstep.h"
#include "sim/trace/read/scan.h"

enum {
    VECTOR_COUNT = 32,
    CORE_ID_LIMIT = HALFSTEP_V0 + VECTOR_COUNT, /* every id below HALFSTEP_SYSTEM is below this */
};

#define PSTATE_NZCV UINT32_C(0xf0000000)
#define PSTATE_APSR UINT32_C(0xf80f0000)
#define PSTATE_IL UINT32_C(0x00100000)
#define PSTATE_IT UINT32_C(0x0600fc00)
enum { PSTATE_I = 0x80, PSTATE_F = 0x40, PSTATE_T = 0x20, PSTATE_AARCH32 = 0x10, PSTATE_MODE = 0x1f };
enum {
    MODE_USR = 0x10,
    MODE_FIQ,
    MODE_IRQ,
    MODE_MON = 0x16,
    MODE_ABT,
    MODE_HYP = 0x1a,
    MODE_UND,
    MODE_SYS = 0x1f
};

/* The suffix, such as "svc", of an AArch32 mode's SP, and of any register from r8 to r14 in that mode. */
const char *bank_of_mode(unsigned mode);
const char *bank_of_register(int number, unsigned mode);
/* As the simulator names it: "r8_fiq", "sp_svc". */
void name_banked_register(char name[16], int number, const char *bank);

/* Some bits of a register. */
typedef struct RegisterPart {
    int id;
    uint8_t offset, size; /* in bytes */
    bool clears_rest;     /* writing it zeroes the rest of the register */
    uint32_t only;        /* unless 0, the only bits that the name covers */
} RegisterPart;

/* Knows the general, vector and status registers, in either letter case, and no system or banked one. */
bool find_core_register(Word name, bool aarch32, RegisterPart *part);

static inline Bits part_mask(RegisterPart part)
{
    return part.only ? part.only : byte_mask(part.size) << 8 * part.offset;
}

static inline bool is_vector_id(int id)
{
    return id >= HALFSTEP_V0 && id < CORE_ID_LIMIT;
}

/* The four bits for a vector register in a HalfstepStep's sets of 32-bit words. */
static inline unsigned vector_words(const uint64_t set[2], int id)
{
    unsigned n = id - HALFSTEP_V0;
    return set[n / 16] >> n % 16 * 4 & 15;
}

/* Takes the lowest register out of such a set, and returns its id; or 0 if the set is empty. */
static inline int take_vector(uint64_t set[2])
{
    if (!(set[0] | set[1]))
        return 0;
    uint64_t words = set[0] ? set[0] : set[1];
    unsigned n = __builtin_ctzll(words) / 4;
    words &= ~(UINT64_C(15) << 4 * n);
    if (set[0]) {
        set[0] = words;
        return HALFSTEP_V0 + (int)n;
    }
    set[1] = words;
    return HALFSTEP_V0 + 16 + (int)n;
}

static inline Bits read_whole(HalfstepMachine *machine, int id)
{
    if (!is_vector_id(id))
        return halfstep_get(machine, id);
    Bits value;
    halfstep_get_vector(machine, id, &value);
    return value;
}

/* Replaces the bits under `mask`. */
void write_bits(HalfstepMachine *machine, int id, Bits value, Bits mask);

/* What a single instruction can take as input, by id. */
typedef struct CoreState {
    Bits values[CORE_ID_LIMIT];
} CoreState;

void core_state_read(CoreState *state, HalfstepMachine *machine);
/* Resets the machine to this state at its own exception level: of PSTATE, only the flags and IT bits count.
 */
void core_state_load(const CoreState *state, HalfstepMachine *machine, HalfstepIsa isa, uint64_t address);

/* The named bits of PSTATE, FPSR and FPSCR. */
typedef struct FlagName {
    const char *name;
    uint32_t mask;
    bool in_pstate, in_fpsr, in_fpscr;
} FlagName;

extern const FlagName flag_names[]; /* ends with a null name */

static inline bool flag_is_in(const FlagName *flag, int id)
{
    return id == HALFSTEP_PSTATE ? flag->in_pstate
           : id == HALFSTEP_FPSR ? flag->in_fpsr
                                 : id == HALFSTEP_FPSCR && flag->in_fpscr;
}

static inline unsigned it_state_of(uint64_t pstate)
{
    return (pstate >> 8 & 0xfc) | (pstate >> 25 & 3);
}
