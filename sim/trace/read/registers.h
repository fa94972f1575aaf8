/* The names of the registers that every trace format shares. */
#pragma once

#include "sim/frontend/pstate.h"
#include "sim/frontend/registers.h"
#include "sim/trace/read/scan.h"

/* The suffix, such as "svc", of an AArch32 mode's SP, and of any register from r8 to r14 in that mode. */
const char *bank_of_mode(unsigned mode);
const char *bank_of_register(int number, unsigned mode);
enum { MODE_NAME_BYTES = 8 };
/* As Tarmac does: "EL1h", "svc". Returns `name`. */
const char *name_mode(char name[MODE_NAME_BYTES], unsigned mode);
/* But in Secure state, if EL3 uses AArch32, the modes of level 1 are at level 3. */
static inline unsigned exception_level(unsigned mode)
{
    return mode < PSTATE_AARCH32 ? mode / 4
           : mode == MODE_USR    ? 0
           : mode == MODE_HYP    ? 2
           : mode == MODE_MON    ? 3
                                 : 1;
}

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
