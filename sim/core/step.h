/* One step on the slow path: an instruction fetched, decoded and executed in full view, or one exception
 * taken. */
#pragma once

#include "halfstep.h"

typedef enum StepKind { STEP_FETCH, STEP_GIVEN_OPCODE, STEP_IRQ, STEP_FIQ } StepKind;

/* It fits in one register. */
typedef struct StepRequest {
    uint8_t kind;  /* a StepKind */
    bool describe; /* fill in machine.last_step */
    uint32_t opcode;
} StepRequest;

/* Returns HALFSTEP_LIMIT if the machine can go on. */
HalfstepStop take_step(HalfstepMachine *machine, StepRequest request);
