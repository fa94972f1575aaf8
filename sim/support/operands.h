/* The vector registers that an instruction names, and the lanes that it sees in them. */
#pragma once

#include "halfstep.h"
#include "sim/support/values.h"

enum { MAX_VECTOR_OPERANDS = 32, VECTOR_FILE_BYTES = 32 * 16, OPERAND_NAME_SIZE = 24 };

typedef struct VectorOperand {
    char name[OPERAND_NAME_SIZE]; /* as the assembly has it: "v0.8h", "v2.h[3]", "d1" */
    char base[8];                 /* just the register: "v0" */
    unsigned first, size;         /* its bytes, counted from the start of V0 */
    ValueType type;
    bool is_element; /* it has an index */
} VectorOperand;

/* Lists them in the order of the assembly text, and returns the count. */
unsigned vector_operands(const HalfstepInstruction *insn, VectorOperand operands[MAX_VECTOR_OPERANDS]);

static inline unsigned operand_lane_count(const VectorOperand *operand)
{
    return operand->size / operand->type.size;
}
