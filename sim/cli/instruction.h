/* One instruction as a user gives it: a word in hexadecimal, or a line of assembly. */
#pragma once

#include "halfstep.h"

static inline bool starts_wide_t32(uint32_t halfword)
{
    return halfword >= 0xe800;
}

/* Returns null, or what is wrong with the word. As in listings, a blank may part the halves of a T32 word. */
const char *cli_parse_word(const char *text, HalfstepIsa isa, uint32_t *word);
/* Runs an installed assembler. False after an error has been reported. */
bool cli_assemble(const char *text, HalfstepIsa isa, uint32_t *word);
