#include "isa/system/registers/known_accesses.h"

#include "isa/system/instructions.h"

/* The fields of KnownAccesses.state, which leave room for an encoding. */
enum { STATE_MODE = 20, STATE_NON_SECURE = 25, STATE_GENERATION = 26 };
_Static_assert(ENCODING_SPACE < 1 << STATE_MODE, "an encoding must not reach the state");

uint8_t known_access_index(uint32_t encoding)
{
    SystemRegisterId id = find_system_register(encoding);
    /* The registers that are written most come first in their table. */
    return id != SYS_NONE ? id % KNOWN_ACCESSES : KNOWN_ACCESSES - 1 - bits(encoding, 6, 0);
}

void remember_access(Cpu *cpu, const Op *op, bool is_write, const uint64_t *word, uint64_t mask)
{
    KnownAccesses *known = &cpu->known;
    unsigned index = known_access_index(op->imm);
    known->keys[is_write][index] = known->state + op->imm;
    known->offsets[is_write][index] = word ? (const char *)word - (const char *)cpu : 0;
    known->masks[is_write][index] = mask;
}

void forget_known_accesses(Cpu *cpu)
{
    cpu->known.state += 1 << STATE_GENERATION;
}

void refresh_known_accesses(Cpu *cpu)
{
    cpu->known.state = (cpu->known.state & ~ones(STATE_GENERATION)) | current_mode(cpu) << STATE_MODE |
                       scr_bit(cpu, SCR_NS) << STATE_NON_SECURE;
}

void run_unknown_access(Cpu *cpu, const Op *op, bool is_write)
{
    Form f = {.sf = !in_aarch32(cpu), .aarch32 = in_aarch32(cpu), .slow_path = true};
    cpu->chain.op = op;
    if (is_write)
        move_to_system(cpu, op, f);
    else
        move_from_system(cpu, op, f);
}
