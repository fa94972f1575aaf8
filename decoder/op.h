/* A decoded instruction. The table generator reads Op and Form to learn the names of their members. */
#pragma once

#include "fp/base.h"

typedef enum Isa { ISA_A64, ISA_A32, ISA_T32 } Isa;

typedef struct Cpu Cpu;
typedef struct Op Op;
typedef void (*Handler)(Cpu *cpu, const Op *op);

/* General registers are numbered so that no operation has to treat 31 specially. */
enum {
    REG_LR32 = 14,
    REG_PC32 = 15,
    REG_SP32 = 13,
    REG_LR = 30,
    REG_SP = 31,
    REG_ZERO,
    REG_DISCARD,
    REG_SLOTS
};

/* The operands, which vary freely. A vector register is given by its first 32-bit word in the register
 * file: A64's Vn and AArch32's Qn are 4n, Dn is 2n and Sn is n. */
struct Op {
    Handler run;
    union {
        const Op *link;            /* where a direct branch leads */
        const struct OpInfo *info; /* what an unspecialised op is */
    };
    int64_t imm;
    uint8_t d, e;    /* registers written (and perhaps read) */
    uint8_t n, m, a; /* registers read */
    uint8_t amount;  /* of a shift, or any other small number */
    uint8_t index;   /* of a lane, a condition code, or any other small number */
    uint8_t retired; /* instructions of the block up to and including this one */
};

/* What the accessors need to know. Like an operation's own parameters, it is constant in a fast handler. */
typedef struct Form {
    uint8_t size;      /* log2 of the bytes in a lane or a memory element */
    uint8_t lanes;     /* 1 for a scalar in a vector register; 0 if no vector register is involved */
    bool sf;           /* general registers are 64 bits wide */
    bool sign;         /* lanes or loaded values are signed */
    bool aarch32;      /* addresses are 32 bits wide, and a narrow write spares the rest of a vector */
    bool neon;         /* arithmetic uses the standard FPSCR value */
    bool unprivileged; /* memory is accessed as if from EL0 */
    bool slow_path;    /* the accessors handle every case and record what they do */
} Form;

enum { MAX_PARAMETERS = 8 };

/* One way to specialise an operation. */
typedef struct Variant {
    Form form;
    uint8_t parameters[MAX_PARAMETERS];
} Variant;

typedef struct Operation Operation; /* isa/operation.h */

typedef enum Shift { SHIFT_LSL, SHIFT_LSR, SHIFT_ASR, SHIFT_ROR } Shift;

typedef enum Condition {
    COND_EQ,
    COND_NE,
    COND_CS,
    COND_CC,
    COND_MI,
    COND_PL,
    COND_VS,
    COND_VC,
    COND_HI,
    COND_LS,
    COND_GE,
    COND_LT,
    COND_GT,
    COND_LE,
    COND_AL,
    COND_NV,
} Condition;
