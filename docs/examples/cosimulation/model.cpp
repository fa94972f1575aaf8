// The functions that test_bench.sv imports over DPI-C. Nothing here is particular to Verilator.
#include <halfstep.h>

struct Model {
    HalfstepMachine *machine;
    HalfstepInstruction shown; // holds the text that model_disassemble() returns
};

extern "C" {

Model *model_create(int fpcr)
{
    HalfstepMachine *machine = halfstep_create(HALFSTEP_BOARD_BARE);
    if (!machine)
        return nullptr;
    halfstep_set(machine, HALFSTEP_FPCR, fpcr);
    return new Model{machine, {}};
}

void model_destroy(Model *model)
{
    halfstep_destroy(model->machine);
    delete model;
}

void model_load(Model *model, int index, short value)
{
    halfstep_write_register(model->machine, {HALFSTEP_V0 + index, 0, sizeof value}, &value);
}

short model_read(Model *model, int index)
{
    return static_cast<short>(halfstep_get(model->machine, HALFSTEP_V0 + index));
}

// Returns the FP exception flags that the instruction raised, or -1 if it did not complete.
int model_execute(Model *model, int instruction)
{
    HalfstepStop stop = halfstep_evaluate(model->machine, instruction);
    const HalfstepStep *step = halfstep_last_step(model->machine);
    return stop != HALFSTEP_LIMIT || step->exception ? -1 : step->fp_raised;
}

const char *model_disassemble(Model *model, int instruction)
{
    model->shown.isa = HALFSTEP_A64;
    model->shown.opcode = instruction;
    halfstep_disassemble(&model->shown, false);
    return model->shown.text;
}
}
