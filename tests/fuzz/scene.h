/* Sets a machine up, from any bytes at all, so that random instructions get far: at some level and in some
 * instruction set, with handlers that resume, registers that point at things, and perhaps the MMU on. */
#pragma once

#include "tests/fuzz/support.h"

/* The input is SCENE_CHOICE_BYTES of choices, of which the first is the instruction set and the last a count
 * of edits; SCENE_EDIT_BYTES for each edit to registers and translation tables; and then the code. */
enum { SCENE_CHOICE_BYTES = 16, SCENE_EDIT_BYTES = 11 };

void set_scene(HalfstepMachine *machine, Input input);
