/* Instructions for the library's users: as text, and as classes and operands. */
#include <string.h>

#include "decoder/description.h"
#include "sim/core/machine.h"

static bool decode_instruction(Insn *decoded, const HalfstepInstruction *insn)
{
    return decode(decoded, (Isa)insn->isa, insn->address, insn->opcode, insn->it_state);
}

void halfstep_disassemble(HalfstepInstruction *insn, bool absolute)
{
    Insn decoded;
    Text text = {.buffer = insn->text, .capacity = sizeof insn->text, .absolute = absolute};
    insn->is_defined = decode_instruction(&decoded, insn);
    disassemble(&decoded, &text);
    insn->size = decoded.size;
    insn->next_it_state = decoded.next_it_state;
    insn->is_unpredictable = insn->is_defined && decoded.unpredictable;
    insn->is_call = insn->is_defined && decoded.calls;
    insn->has_target = text.has_target;
    insn->target = insn->isa == HALFSTEP_A64 ? text.target : (uint32_t)text.target;
    insn->entry = decoded.entry;
}

bool halfstep_fetch(HalfstepMachine *machine, HalfstepInstruction *insn)
{
    uint32_t first = 0, second = 0;
    bool thumb = insn->isa == HALFSTEP_T32;
    if (!halfstep_read_memory(machine, insn->address, &first, thumb ? 2 : 4))
        return false;
    bool wide = thumb && is_wide_thumb(first);
    if (wide && !halfstep_read_memory(machine, insn->address + 2, &second, 2))
        return false;
    insn->opcode = wide ? first << 16 | second : first;
    halfstep_disassemble(insn, true);
    return true;
}

HalfstepClassSet halfstep_classify(const HalfstepInstruction *insn)
{
    Insn decoded;
    return decode_instruction(&decoded, insn) ? classify(&decoded) : 0;
}

bool halfstep_has_class(HalfstepClassSet classes, HalfstepClass wanted)
{
    return wanted < 64 && bit(classes, wanted);
}

size_t halfstep_list_operands(const HalfstepInstruction *insn, HalfstepOperand *operands, size_t capacity)
{
    Insn decoded;
    HalfstepOperand listed[HALFSTEP_MAX_OPERANDS];
    size_t count = decode_instruction(&decoded, insn) ? list_operands(&decoded, listed) : 0;
    /* The caller's struct is that of the release it was compiled against, which may be shorter or longer. */
    size_t size = capacity ? operands->struct_size : 0;
    if (capacity && size < sizeof operands->struct_size)
        return 0;
    for (size_t i = 0; i < count && i < capacity; i++) {
        char *theirs = (char *)operands + i * size;
        listed[i].struct_size = size;
        memset(theirs, 0, size);
        memcpy(theirs, &listed[i], size < sizeof *listed ? size : sizeof *listed);
    }
    return count;
}

const char *halfstep_entry_name(int entry)
{
    return entry_name(entry);
}
