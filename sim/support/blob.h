/* Some bytes, and how many there are. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Blob {
    uint8_t *bytes;
    size_t size;
} Blob;
