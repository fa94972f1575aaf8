#include "sim/frontend/instructions.h"

#include "sim/frontend/pstate.h"

bool fetch_at_pc(HalfstepMachine *machine, HalfstepInstruction *insn)
{
    *insn =
        (HalfstepInstruction){.isa = halfstep_isa(machine), .address = halfstep_get(machine, HALFSTEP_PC)};
    insn->it_state = it_state_of(insn->isa, halfstep_get(machine, HALFSTEP_PSTATE));
    return halfstep_fetch(machine, insn);
}

HalfstepInstruction instruction_of_step(const HalfstepStep *step)
{
    HalfstepInstruction insn = {.isa = step->isa, .address = step->address, .opcode = step->opcode};
    insn.it_state = it_state_of(step->isa, step->pstate);
    if (step->size)
        halfstep_disassemble(&insn, true);
    return insn;
}

bool instruction_is(const HalfstepInstruction *insn, HalfstepClass wanted)
{
    return halfstep_has_class(halfstep_classify(insn), wanted);
}

bool place_opcode(HalfstepMachine *machine, HalfstepIsa isa, uint64_t address, uint32_t opcode)
{
    bool is_thumb = isa == HALFSTEP_T32, is_narrow = is_thumb && opcode >> 16 == 0;
    uint32_t stored = is_thumb && !is_narrow ? opcode << 16 | opcode >> 16 : opcode;
    return halfstep_write_memory(machine, address, &stored, is_narrow ? 2 : 4);
}
