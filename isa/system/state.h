/* The privileged state of the processor. It is plain data, so that a checkpoint can copy it. */
#pragma once

#include "fp/base.h"

typedef struct SystemState {
    uint8_t el;
    uint64_t storage[255];
} SystemState;
