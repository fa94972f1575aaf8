/* Finding the programs of a suite. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Programs {
    char **paths;
    size_t count;
} Programs;

/* Adds a program, or those anywhere under a folder. Reports an error and returns false if it cannot. */
bool programs_add(Programs *programs, const char *path);
/* Sorts them, drops repeats, and keeps every `total`th, starting with the `index`th (from 1). */
void programs_select(Programs *programs, uint64_t index, uint64_t total);
void programs_free(Programs *programs);
