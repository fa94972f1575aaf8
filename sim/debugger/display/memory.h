/* Memory, as the x command shows it. */
#pragma once

#include "sim/debugger/inferior/inferior.h"
#include "sim/debugger/output/output.h"

/* What follows the slash in "x/4xw". Each part is 0 if it was left out. */
typedef struct Format {
    uint64_t count;
    char letter;
    unsigned unit;
} Format;

/* The letters for units of 1, 2, 4 and 8 bytes. */
#define UNIT_LETTERS "bhwg"

/* Whether it asks for memory to be shown, rather than a value. */
bool is_for_memory(Format format);
/* Fills in what was left out, as it was in `last` where that makes sense. */
Format complete_format(const Scope *scope, Format format, Format last);
/* Needs a complete format, and leaves `address` after what was shown. A failure leaves its reason in the
 * inferior's scope. */
bool examine(const Output *output, Inferior *inferior, Format format, uint64_t *address);
