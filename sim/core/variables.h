/* Between the three parts of halfstep/variables.h: scopes, types and places. */
#pragma once

#include "halfstep/variables.h"
#include "sim/core/symbols.h"

/* The type of a variable or member, or the result type of a function. */
HalfstepType type_of_die(Dwarf_Die *die);
/* Among the enumerations that are declared directly in a scope. */
bool find_enumerator(Dwarf_Die *scope, const char *name, HalfstepVariable *found);
/* Never null. */
const char *name_of_die(Dwarf_Die *die);

typedef struct DwarfFrame {
    HalfstepMachine *machine;
    HalfstepSymbols *symbols;
    const HalfstepFrame *caller; /* null for the innermost frame */
    uint64_t pc;                 /* in a caller, within the call */
    Dwarf_Die *function;         /* null if there is none */
} DwarfFrame;

/* Fills in the place of a variable. */
void locate_die(const DwarfFrame *frame, Dwarf_Die *die, HalfstepVariable *variable);
