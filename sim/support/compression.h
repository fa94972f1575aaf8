/* Recognising compressed files. halfstep reads and writes gzip, and names the pipe to use for any other. */
#pragma once

#include <stddef.h>

typedef struct Compression {
    const char *suffix;
    const char *description;       /* completes "it is ..." */
    const char *unpacker, *packer; /* commands for a pipe */
    const char *magic;             /* null if there is none at the start */
} Compression;

extern const Compression gzip_compression;

/* By the end of a name of `length` bytes, in either letter case. Null if the name suggests none. */
const Compression *compression_named(const char *name, size_t length);
/* By the first bytes of a file. Null if they are not those of a compression that halfstep lacks. */
const Compression *compression_of_bytes(const char *bytes, size_t size);
