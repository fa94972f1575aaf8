#include <string.h>

#include "decoder/decoder.h"
#include "sim/core/machine.h"

void halfstep_disassemble(HalfstepInstruction *insn, bool absolute)
{
    Insn decoded;
    Text text = {.buffer = insn->text, .capacity = sizeof insn->text, .absolute = absolute};
    insn->is_defined = decode(&decoded, (Isa)insn->isa, insn->address, insn->opcode, insn->it_state);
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

const char *halfstep_entry_name(int entry)
{
    return entry_name(entry);
}
