/* Opening and reading a file that is to be loaded, and saying why one is unusable. */
#pragma once

#include <stdbool.h>

#include "sim/support/blob.h"

typedef struct InputFile {
    const char *path;
    char *error; /* where failures are described, starting with the path */
    size_t error_size;
    int descriptor;
    uint64_t size;
} InputFile;

/* Describes a failure and returns false. */
bool input_file_fail(const InputFile *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Takes any regular file with something in it. It needs path, error and error_size to be set, and
 * input_file_close() afterwards even if it fails. */
bool input_file_open(InputFile *file);
void input_file_close(InputFile *file);

bool input_file_holds(const InputFile *file, uint64_t offset, uint64_t size);
/* Reads all of a range, or describes why it cannot. */
bool input_file_read(const InputFile *file, uint64_t offset, void *bytes, size_t size);
/* The caller frees the bytes, even after a failure. */
bool input_file_read_whole(const InputFile *file, uint64_t max_size, Blob *contents);
