/* Opening an ELF file, and saying what an unusable one is. */
#pragma once

#include <gelf.h>

#include "sim/loader/input_file.h"

typedef struct ElfFile {
    InputFile input;
    Elf *elf;
    GElf_Ehdr header;
} ElfFile;

bool has_elf_magic(const InputFile *file);
/* As input_file_open(), but it takes only a whole little-endian ELF file for A-profile Arm. */
bool elf_file_open(ElfFile *file);
void elf_file_close(ElfFile *file);

/* How far a program is loaded above the addresses that it was linked for. That is 0 unless it is a kernel
 * that can run anywhere, which is linked for address 0 and would be in flash there. */
uint64_t elf_file_bias(const ElfFile *file);
/* The first section of a type, or null. */
Elf_Scn *elf_file_section(const ElfFile *file, unsigned type, GElf_Shdr *header);
