/* An instruction that a user gives as a word in hexadecimal. */
#pragma once

#include "sim/frontend/instructions.h"

/* Returns null, or what is wrong with the word. As in listings, a blank may part the halves of a T32 word. */
const char *cli_parse_word(const char *text, HalfstepIsa isa, uint32_t *word);
