/* Says of each opcode why a CPU will not execute it, far faster than a process for each could. */
#include "tests/differential/cases.h"

void print_refusals(HalfstepIsa isa, const char *cpu, FILE *list)
{
    HalfstepMachine *machine = create_machine(HALFSTEP_BOARD_VIRT, isa);
    if (!halfstep_set_cpu(machine, cpu))
        die("%s", halfstep_error(machine));
    halfstep_reset(machine, isa, BATCH_ADDRESS);
    State start = {.pc = BATCH_ADDRESS};
    if (isa != HALFSTEP_A64)
        start.pstate = PSTATE_USER32 | (isa == HALFSTEP_T32 ? PSTATE_THUMB : 0);
    for (unsigned opcode; fscanf(list, "%x", &opcode) == 1;) {
        set_general_registers(machine, isa, &start);
        puts(halfstep_evaluate(machine, opcode) == HALFSTEP_LIMIT ? "" : halfstep_error(machine));
    }
    halfstep_destroy(machine);
}
