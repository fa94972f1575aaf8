#include "decoder/description.h"

#include <stdio.h>

#include "decoder/entry.h"
#include "decoder/operands/a64.h"
#include "decoder/operands/aarch32.h"
#include "decoder/system_registers.h"

static Signature signature_of(const Insn *insn)
{
    Signature signature = {0};
    all_entries[insn->entry]->describe(&signature, insn, insn->word);
    return signature;
}

static HalfstepClassSet class_if(bool applies, HalfstepClass class)
{
    return (HalfstepClassSet)applies << class;
}

/* The decoder has worked these out for its own use, so the tables do not say them again. */
static HalfstepClassSet classes_from_decoder(const Insn *insn)
{
    return class_if(insn->writes_pc, HALFSTEP_CLASS_BRANCH) |
           class_if(insn->writes_pc, HALFSTEP_CLASS_INDIRECT) | class_if(insn->calls, HALFSTEP_CLASS_CALL) |
           class_if(insn->exception_return, HALFSTEP_CLASS_EXCEPTION_RETURN) |
           class_if(is_guarded(insn), HALFSTEP_CLASS_CONDITIONAL) |
           class_if(is_guarded(insn), HALFSTEP_CLASS_READS_FLAGS);
}

HalfstepClassSet classify(const Insn *insn)
{
    HalfstepClassSet classes = signature_of(insn).classes | classes_from_decoder(insn);
    bool is_floating_point = bit(classes, HALFSTEP_CLASS_FLOATING_POINT);
    return classes | class_if(is_floating_point && insn->variant.form.neon, HALFSTEP_CLASS_STANDARD_FPSCR) |
           class_if(bit(classes, HALFSTEP_CLASS_EXCEPTION_RETURN), HALFSTEP_CLASS_WRITES_FLAGS);
}

static unsigned register_in_slot(const Op *op, Slot slot)
{
    return (const uint8_t[SLOT_COUNT]){op->d, op->e, op->n, op->m, op->a}[slot];
}

/* The first register that was printed for a slot, or null. */
static const PrintedRegister *find_printed(const PrintedRegisters *printed, Slot slot)
{
    for (unsigned i = 0; i < printed->count; i++)
        if (printed->registers[i].slot == slot)
            return &printed->registers[i];
    return NULL;
}

/* An accumulator is one operand in the syntax, but two slots of the Op that hold the same register. Returns
 * the slot that the syntax shows for it, or SLOT_COUNT if there is none. */
static Slot find_alias(const Signature *signature, const PrintedRegisters *printed, bool is_vector,
                       unsigned reg)
{
    for (const PrintedRegister *other = printed->registers; other < printed->registers + printed->count;
         other++)
        if (signature->slots[other->slot].is_vector == is_vector &&
            other->place == (is_vector ? 4 * reg : reg))
            return other->slot;
    return SLOT_COUNT;
}

/* Gives the roles of each slot that the syntax leaves out to its alias, or else prints it after the rest. */
static void add_unprinted_slots(const Insn *insn, Signature *signature, Text *text)
{
    for (Slot slot = SLOT_D; slot < SLOT_COUNT; slot++) {
        const SlotUse *use = &signature->slots[slot];
        unsigned reg = register_in_slot(&insn->op, slot);
        if (!use->roles || find_printed(text->printed, slot) || (!use->is_vector && reg > REG_SP))
            continue;
        Slot alias = find_alias(signature, text->printed, use->is_vector, reg);
        text->slot = slot;
        if (alias != SLOT_COUNT)
            signature->slots[alias].roles |= use->roles;
        else if (use->is_vector) /* an UNPREDICTABLE list can be empty */
            continue;
        else if (insn->isa == ISA_A64)
            print_reg_sp(text, reg, true);
        else
            print_r(text, reg);
    }
}

static void describe_general(HalfstepOperand *operand, const Insn *insn, const PrintedRegister *printed)
{
    bool is_pc = insn->isa != ISA_A64 && printed->place == REG_PC32;
    operand->kind = HALFSTEP_OPERAND_GENERAL;
    operand->reg =
        (HalfstepRegister){is_pc ? HALFSTEP_PC : HALFSTEP_X0 + (int)printed->place, 0, printed->size};
    operand->lane_kind = HALFSTEP_LANE_INTEGER;
    operand->lane_bits = 8 * printed->size;
    operand->lane_count = 1;
}

/* `first_of_slot` is the start of the list that the register is in, or else the register itself. */
static void describe_vector(HalfstepOperand *operand, const Insn *insn, const SlotUse *use,
                            const PrintedRegister *printed, const PrintedRegister *first_of_slot)
{
    /* Where A64 reads the upper half of a register, the Op points at that half. */
    unsigned skipped_bytes = 4 * register_in_slot(&insn->op, printed->slot) - first_of_slot->place;
    bool is_element = printed->index >= 0;
    unsigned first = is_element ? printed->index * use->group : use->first + (skipped_bytes >> use->size);
    unsigned count = is_element ? use->group : use->count ? use->count : (printed->size >> use->size) - first;
    /* The arrangement is less than the register in "v2.4b[3]", and in FMLAL2, which reads the lanes above it.
     */
    unsigned end = is_element && insn->isa == ISA_A64 ? 16 : (first + count) << use->size;
    operand->kind = HALFSTEP_OPERAND_VECTOR;
    operand->reg = (HalfstepRegister){HALFSTEP_V0 + (int)printed->place / 16, printed->place % 16,
                                      end > printed->size ? end : printed->size};
    operand->lane_kind = use->kind;
    operand->lane_bits = 8u << use->size;
    operand->first_lane = first;
    operand->lane_count = count;
}

static HalfstepOperand blank_operand(HalfstepOperandKind kind)
{
    return (HalfstepOperand){.struct_size = sizeof(HalfstepOperand), .kind = kind, .reg.id = -1, .index = -1};
}

static unsigned list_registers(const Insn *insn, Signature *signature, HalfstepOperand *operands)
{
    char buffer[256];
    PrintedRegisters printed = {0};
    Text text = {.buffer = buffer, .capacity = sizeof buffer, .printed = &printed};
    disassemble(insn, &text);
    unsigned explicit_count = printed.count, count = 0;
    add_unprinted_slots(insn, signature, &text);
    for (unsigned i = 0; i < printed.count; i++) {
        const PrintedRegister *reg = &printed.registers[i];
        const SlotUse *use = &signature->slots[reg->slot];
        /* An UNPREDICTABLE list or pair can run past the last register. */
        bool exists = use->is_vector ? reg->place < 16 * (insn->isa == ISA_A64 ? 32 : 16)
                                     : insn->isa == ISA_A64 || reg->place <= REG_PC32;
        if (!use->roles || !exists)
            continue;
        HalfstepOperand *operand = &operands[count++];
        *operand = blank_operand(HALFSTEP_OPERAND_GENERAL);
        operand->roles = use->roles;
        operand->is_implicit = i >= explicit_count;
        operand->index = reg->index;
        snprintf(operand->name, sizeof operand->name, "%s", reg->name);
        if (use->is_vector)
            describe_vector(operand, insn, use, reg, find_printed(&printed, reg->slot));
        else
            describe_general(operand, insn, reg);
    }
    return count;
}

static void identify_system_register(HalfstepOperand *operand, uint32_t encoding)
{
    /* These are part of Registers, so they have no row among the system registers. */
    static const struct {
        uint32_t encoding;
        int id;
        const char *name;
    } others[] = {
        {SYSTEM_ENCODING(3, 3, 4, 2, 0), HALFSTEP_PSTATE, "NZCV"},
        {SYSTEM_ENCODING(3, 3, 4, 4, 0), HALFSTEP_FPCR, "FPCR"},
        {SYSTEM_ENCODING(3, 3, 4, 4, 1), HALFSTEP_FPSR, "FPSR"},
        {ENCODING_VFP | 1, HALFSTEP_FPSCR, "FPSCR"},
    };
    SystemRegisterId id = find_system_register(encoding);
    operand->reg.id = id == SYS_NONE ? -1 : HALFSTEP_SYSTEM + (int)id;
    name_system_encoding(encoding, operand->name, sizeof operand->name);
    for (size_t i = 0; i < COUNT(others); i++) {
        if (others[i].encoding == encoding) {
            operand->reg.id = others[i].id;
            snprintf(operand->name, sizeof operand->name, "%s", others[i].name);
        }
    }
}

static HalfstepOperand system_operand(const Signature *signature)
{
    uint32_t encoding = signature->system_encoding, space = encoding & ENCODING_SPACE;
    HalfstepOperand operand = blank_operand(HALFSTEP_OPERAND_SYSTEM);
    identify_system_register(&operand, encoding);
    operand.roles =
        bit(signature->classes, HALFSTEP_CLASS_SYSTEM_READ) ? HALFSTEP_ROLE_READ : HALFSTEP_ROLE_WRITE;
    operand.reg.size = space == ENCODING_A64 || space == ENCODING_COPROCESSOR_WIDE ? 8 : 4;
    if (space == ENCODING_VFP) {
        operand.coprocessor = 10;
        operand.crn = bits(encoding, 3, 0);
        return operand;
    }
    operand.coprocessor = space == ENCODING_A64 ? 0 : 12 + bits(encoding, 15, 14);
    operand.op0 = space == ENCODING_A64 ? bits(encoding, 15, 14) : 0;
    operand.op1 = space == ENCODING_COPROCESSOR_WIDE ? bits(encoding, 10, 7) : bits(encoding, 13, 11);
    operand.crn = space == ENCODING_COPROCESSOR_WIDE ? 0 : bits(encoding, 10, 7);
    operand.crm = bits(encoding, 6, 3);
    operand.op2 = bits(encoding, 2, 0);
    return operand;
}

static HalfstepOperand immediate_operand(const Insn *insn)
{
    HalfstepOperand operand = blank_operand(HALFSTEP_OPERAND_IMMEDIATE);
    operand.roles = HALFSTEP_ROLE_READ;
    operand.immediate = insn->op.imm;
    snprintf(operand.name, sizeof operand.name, "#%#x", (unsigned)insn->op.imm);
    return operand;
}

unsigned list_operands(const Insn *insn, HalfstepOperand operands[HALFSTEP_MAX_OPERANDS])
{
    _Static_assert(MAX_PRINTED_REGISTERS + 1 <= HALFSTEP_MAX_OPERANDS, "the last operand needs room");
    Signature signature = signature_of(insn);
    unsigned count = list_registers(insn, &signature, operands);
    if (signature.has_system_operand)
        operands[count++] = system_operand(&signature);
    else if (bit(signature.classes, HALFSTEP_CLASS_EXCEPTION_GENERATING))
        operands[count++] = immediate_operand(insn);
    return count;
}
