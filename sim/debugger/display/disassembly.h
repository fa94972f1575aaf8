/* Instructions, a line each. */
#pragma once

#include "sim/debugger/inferior/inferior.h"
#include "sim/debugger/output/output.h"

typedef struct Disassembly {
    HalfstepInstruction insn; /* the next to show */
    int label_width;          /* shorter labels are padded to this */
    bool shows_opcodes;
} Disassembly;

/* Starts at an address, in the instruction set that belongs there. */
Disassembly disassembly_at(const Inferior *inferior, uint64_t address);
/* The length of an address's label, such as "main+20". */
int label_width(HalfstepSymbols *symbols, uint64_t address);
/* Writes the next instruction and moves on. False if it cannot be read. */
bool show_instruction(const Output *output, const Inferior *inferior, Disassembly *disassembly);
