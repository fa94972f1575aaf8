/* Reading Intel HEX, S-records and Verilog hex. */
#pragma once

#include "sim/loader/input_file.h"

/* Bytes that follow each other, both in the text and in memory. */
typedef struct HexRun {
    uint64_t address;
    size_t offset, size; /* in the contents' bytes */
    size_t line;         /* where it starts */
} HexRun;

typedef struct HexContents {
    char *bytes;
    size_t size;
    HexRun *runs; /* in the order of the text */
    size_t run_count;
    bool has_start;
    uint64_t start;
} HexContents;

/* `file` has been opened by input_file_open(). Free the contents even if this fails. */
bool hex_file_read(const InputFile *file, HexContents *contents);
void hex_contents_free(HexContents *contents);
