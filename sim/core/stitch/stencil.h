/* The stencils, as scripts/extract_stencils.py writes them out. */
#pragma once

#include "isa/operation.h"

/* What goes into a hole. Most have a symbol in isa/stencil.h. */
typedef enum HoleKind {
    /* Members of the op. */
    HOLE_D,
    HOLE_E,
    HOLE_N,
    HOLE_M,
    HOLE_A,
    HOLE_AMOUNT,
    HOLE_INDEX,
    HOLE_RETIRED,
    HOLE_IMM,
    HOLE_FLAT, /* 1 while the TLB is flat */
    /* Where in Cpu its registers are, as general and as vector registers. */
    HOLE_X_D,
    HOLE_X_E,
    HOLE_X_N,
    HOLE_X_M,
    HOLE_X_A,
    HOLE_V_D,
    HOLE_V_E,
    HOLE_V_N,
    HOLE_V_M,
    HOLE_V_A,
    /* Addresses. */
    HOLE_OP,
    HOLE_HANDLER,
    HOLE_NEXT,
    HOLE_GIVE_UP, /* code that goes to the op's handler */
    HOLE_TARGET,  /* code that takes the op's branch */
    HOLE_SKIP,    /* the code of the op after those that this one guards */
    HOLE_HOT,
    HOLE_COLD,
    HOLE_CONSTANTS,
    /* Where in Cpu the registers of an LDM or STM are. */
    HOLE_LISTED,
} HoleKind;

/* The x86-64 relocations of the same names. */
typedef enum HoleType {
    HOLE_TYPE_NONE, /* not a hole, but an assumption: the value must equal the addend */
    HOLE_TYPE_32S,  /* the value must fit as a signed number */
    HOLE_TYPE_32,   /* only the low 32 bits are used */
    HOLE_TYPE_8,
    HOLE_TYPE_64,
    HOLE_TYPE_PC32,
} HoleType;

typedef struct Hole {
    uint64_t offset : 16; /* in the hot part followed by the cold */
    uint64_t kind : 8, type : 7;
    int64_t addend : 33;
} Hole;

extern const uint8_t stencil_code[], stencil_constants[];
extern const Hole stencil_holes[];
extern const size_t stencil_constants_size;

/* From glue.c. */
STENCILS stencils_enter_block[], stencils_leave_block[], stencils_call_handler[];
