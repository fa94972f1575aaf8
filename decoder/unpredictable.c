#include "decoder/unpredictable.h"

const char *describe_unpredictable(uint32_t kinds)
{
    static const char *const descriptions[UNPREDICTABLE_COUNT] = {
        [UNPREDICTABLE_PC_OPERAND] = "the PC is not allowed as this operand",
        [UNPREDICTABLE_REGISTER_LIST] = "the register list is too short or runs past the last register",
        [UNPREDICTABLE_REGISTER_PAIR] = "the register pair starts at an odd register",
        [UNPREDICTABLE_FIELD_VALUE] = "a field has a value with no meaning",
        [UNPREDICTABLE_SHOULD_BE] = "a should-be-zero or should-be-one bit is wrong",
        [UNPREDICTABLE_WRITEBACK] = "the base register is written back and also transferred",
        [UNPREDICTABLE_SAME_REGISTER] = "two operands that must differ are the same register",
        [UNPREDICTABLE_IT_BLOCK] = "the instruction is not allowed at this place in an IT block",
        [UNPREDICTABLE_CONDITIONAL] = "the instruction may not be conditional",
    };
    int kind = lowest_bit(kinds);
    return kind < UNPREDICTABLE_COUNT ? descriptions[kind] : "";
}
