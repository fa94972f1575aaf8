/* An instruction's classes and operands.
 *
 * The signature of its operation says what is done with each register of the Op, and the printers of its
 * syntax say which architectural registers those are. This module puts the two together. */
#pragma once

#include "decoder/decoder.h"
#include "halfstep/instruction.h"

/* What an operation does with one register of its Op, or with each register of a list. */
typedef struct SlotUse {
    unsigned roles;
    bool is_vector;
    /* These are for a vector register. */
    HalfstepLaneKind kind;
    unsigned size;  /* log2 of the bytes in a lane */
    unsigned first; /* the first lane that is used */
    unsigned count; /* how many are, or 0 for the rest of the register */
    unsigned group; /* how many lanes an index selects */
} SlotUse;

/* The generated code fills this in. */
typedef struct Signature {
    HalfstepClassSet classes;
    SlotUse slots[SLOT_COUNT];
    bool has_system_operand;
    uint32_t system_encoding; /* as in decoder/system_registers.h */
} Signature;

/* Both take an instruction whose encoding is allocated. */
HalfstepClassSet classify(const Insn *insn);
unsigned list_operands(const Insn *insn, HalfstepOperand operands[HALFSTEP_MAX_OPERANDS]);
