/* What the parts of the loader share. */
#pragma once

#include "sim/core/machine.h"
#include "sim/loader/elf_file.h"

enum { MAX_SEGMENTS = 256 };

typedef struct Program {
    ElfFile file;                     /* for a hex image, only its `input` is set */
    GElf_Phdr segments[MAX_SEGMENTS]; /* the loadable ones that are not empty */
    unsigned segment_count;
    GElf_Phdr thread_storage; /* zero if there is none */
    HalfstepIsa isa;
    uint64_t entry;
    bool may_be_for_linux; /* the bare board only follows it, and another machine plays the kernel */
    uint64_t bias;         /* see elf_file_bias(); the entry and the segments include it */
} Program;

/* A file that is yet to be opened, and whose failures become the machine's. */
InputFile loader_file(HalfstepMachine *machine, const char *path);
/* Gives the segments RAM and copies them to their physical addresses. */
bool loader_place_segments(HalfstepMachine *machine, const Program *program);
/* After a reset: the stack, heap and thread pointer that the program's start-up code takes for granted. */
bool loader_prepare_runtime(HalfstepMachine *machine, const Program *program);
/* For halfstep_loaded_range(). An empty range is left out. */
bool loader_note_range(HalfstepMachine *machine, HalfstepLoadedRange range);
/* Adds RAM, or fails with a message that names the file and `purpose`. */
bool loader_add_ram(HalfstepMachine *machine, const InputFile *file, const char *purpose, uint64_t base,
                    uint64_t size);
