/* For snippets that start in Monitor mode. */
#pragma once

#include "attempt.h"

/* Sets SCR to r0, runs `setup`, and returns to `mode` in the same instruction set. */
#define DOWN(setup, mode)                                              \
    "mcr p15, 0, r0, c1, c1, 0; isb; " setup "; movw r1, #" mode T_BIT \
    "; msr spsr_fsxc, r1; adr lr, 1f; movs pc, lr; 1: "
#ifdef __thumb__
#define T_BIT " + 0x20"
#else
#define T_BIT ""
#endif
#define HCR(value) "ldr r1, =" value "; mcr p15, 4, r1, c1, c1, 0"

enum { NS = 1, HCE = 0x100 };
