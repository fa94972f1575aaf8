#include "sim/trace/lockstep/decode_cache.h"

/* The Arm manual groups system registers by their encodings, and most of all by CRn. */

static SystemRegisterKind aarch64_kind(const HalfstepOperand *reg)
{
    if (reg->op0 < 2) /* SYS or SYSL */
        return SYSTEM_REGISTER_NONE;
    if (reg->crn == 11 || reg->crn == 15)
        return SYSTEM_REGISTER_IMPLEMENTATION_DEFINED;
    if (reg->crn == 4 && reg->crm >= 2)
        return SYSTEM_REGISTER_PSTATE_VIEW;
    if (reg->op0 == 3 && reg->crn == 4 && reg->crm == 0 && reg->op2 == 0)
        return SYSTEM_REGISTER_SPSR;
    if (reg->op0 == 3 && reg->crn == 5 && reg->crm == 2 && reg->op2 == 0)
        return SYSTEM_REGISTER_ESR;
    return reg->crn >= 4 && reg->crn <= 6 ? SYSTEM_REGISTER_EXCEPTION_STATE : SYSTEM_REGISTER_ORDINARY;
}

static SystemRegisterKind coprocessor_kind(const HalfstepOperand *reg)
{
    if (reg->crn == 11 || reg->crn == 15)
        return SYSTEM_REGISTER_IMPLEMENTATION_DEFINED;
    if (reg->coprocessor == 15 && reg->op1 == 0 && reg->crn == 5 && reg->crm == 0 && reg->op2 <= 1)
        return reg->op2 ? SYSTEM_REGISTER_IFSR : SYSTEM_REGISTER_DFSR;
    return reg->crn == 5 || reg->crn == 6 ? SYSTEM_REGISTER_EXCEPTION_STATE : SYSTEM_REGISTER_ORDINARY;
}

static void note_system_register(DecodedOpcode *decoded, const HalfstepOperand *reg)
{
    enum { FP_COPROCESSOR = 10 };
    enum { NARROW_KEYS = 0x8000, WIDE_KEYS = 0xe000, FP_KEYS = 0xf000 }; /* AArch64's keys lie below these */
    unsigned fields = aarch64_system_key(reg->op0, reg->op1, reg->crn, reg->crm, reg->op2);
    decoded->system_id = reg->reg.id;
    if (!reg->coprocessor) {
        decoded->system_kind = aarch64_kind(reg);
        decoded->system_key = fields;
    } else if (reg->coprocessor == FP_COPROCESSOR) {
        decoded->system_kind =
            reg->reg.id == HALFSTEP_FPSCR ? SYSTEM_REGISTER_PSTATE_VIEW : SYSTEM_REGISTER_ORDINARY;
        decoded->system_key = FP_KEYS | reg->crn;
    } else if (reg->reg.size == 8) {
        decoded->system_kind = SYSTEM_REGISTER_ORDINARY;
        decoded->system_key = WIDE_KEYS | reg->op1 << 4 | reg->crm;
    } else {
        decoded->system_kind = coprocessor_kind(reg);
        decoded->system_key = NARROW_KEYS | fields;
    }
}

static void find_system_operand(DecodedOpcode *decoded, const HalfstepInstruction *insn)
{
    HalfstepOperand operands[HALFSTEP_MAX_OPERANDS];
    operands[0].struct_size = sizeof *operands;
    size_t count = halfstep_list_operands(insn, operands, HALFSTEP_MAX_OPERANDS);
    if (count && operands[count - 1].kind == HALFSTEP_OPERAND_SYSTEM)
        note_system_register(decoded, &operands[count - 1]);
}

DecodedOpcode decode_opcode(HalfstepIsa isa, uint32_t opcode, uint8_t it_state)
{
    HalfstepInstruction insn = {.isa = isa, .opcode = opcode, .it_state = it_state};
    DecodedOpcode decoded = {.classes = halfstep_classify(&insn)};
    if (has_class(&decoded, HALFSTEP_CLASS_SYSTEM_READ) || has_class(&decoded, HALFSTEP_CLASS_SYSTEM_WRITE) ||
        has_class(&decoded, HALFSTEP_CLASS_SYSTEM_OPERATION))
        find_system_operand(&decoded, &insn);
    return decoded;
}
