#include "sim/frontend/registers.h"

#include "sim/frontend/pstate.h"

void write_bits(HalfstepMachine *machine, int id, Bits value, Bits mask)
{
    value = (read_whole(machine, id) & ~mask) | (value & mask);
    if (is_vector_id(id))
        halfstep_write_register(machine, (HalfstepRegister){id, 0, sizeof value}, &value);
    else
        halfstep_set(machine, id, (uint64_t)value);
}

void core_state_read(CoreState *state, HalfstepMachine *machine)
{
    for (int id = 0; id < CORE_ID_LIMIT; id++)
        state->values[id] = id <= HALFSTEP_FPSCR || is_vector_id(id) ? read_whole(machine, id) : 0;
}

void core_state_load(const CoreState *state, HalfstepMachine *machine, HalfstepIsa isa, uint64_t address)
{
    bool aarch32 = isa != HALFSTEP_A64;
    halfstep_reset(machine, isa, address);
    for (int id = 0; id <= (aarch32 ? 14 : HALFSTEP_SP); id++)
        halfstep_set(machine, id, (uint64_t)state->values[id]);
    for (int id = HALFSTEP_V0; id < HALFSTEP_V0 + (aarch32 ? 16 : 32); id++)
        halfstep_write_register(machine, (HalfstepRegister){id, 0, sizeof(Bits)}, &state->values[id]);
    write_bits(machine, HALFSTEP_PSTATE, state->values[HALFSTEP_PSTATE],
               aarch32 ? PSTATE_APSR | PSTATE_IT : PSTATE_NZCV);
    if (aarch32) {
        halfstep_set(machine, HALFSTEP_FPSCR, (uint64_t)state->values[HALFSTEP_FPSCR]);
    } else {
        halfstep_set(machine, HALFSTEP_FPCR, (uint64_t)state->values[HALFSTEP_FPCR]);
        halfstep_set(machine, HALFSTEP_FPSR, (uint64_t)state->values[HALFSTEP_FPSR]);
    }
}
