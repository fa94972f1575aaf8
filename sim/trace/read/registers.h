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
/* Monitor mode or EL3, which are Secure whatever SCR.NS says. */
bool is_monitor_mode(unsigned mode);
static inline bool is_el0_mode(unsigned mode)
{
    return mode == 0 || mode == MODE_USR;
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
