/* Reading the values of command-line options. Each function reports a bad value and returns false. */
#pragma once

#include <limits.h>

#include "halfstep.h"

/* A decimal or 0x number, with an optional K, M or G. `option` names it in the error message. */
bool parse_option_number(const char *option, const char *text, uint64_t *value);
/* As for QEMU's -m, a decimal number with no unit counts MiB. */
bool parse_gic_option(const char *text, uint64_t *version);
bool parse_memory_option(const char *text, uint64_t *size);
/* The FILE@ADDR of --load. A hex image needs no address, and then gets 0. */
bool parse_image_option(const char *text, char path[PATH_MAX], uint64_t *address);
bool parse_isa_option(const char *text, HalfstepIsa *isa);
bool parse_reset_option(const char *text, HalfstepReset *reset);
