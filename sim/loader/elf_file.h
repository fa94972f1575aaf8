/* Opening input files, and saying what an unusable one is. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

typedef struct ElfFile {
    const char *path;
    char *error; /* where failures are described, starting with the path */
    size_t error_size;
    int descriptor;
    uint64_t size;
    Elf *elf;
    GElf_Ehdr header;
} ElfFile;

/* Describes a failure and returns false. */
bool elf_file_fail(const ElfFile *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Each needs path, error and error_size to be set, and elf_file_close() afterwards even if it fails. The
 * first takes any regular file with something in it; the second, a whole little-endian ELF file for A-profile
 * Arm. */
bool elf_file_open_raw(ElfFile *file);
bool elf_file_open(ElfFile *file);
void elf_file_close(ElfFile *file);

bool elf_file_holds(const ElfFile *file, uint64_t offset, uint64_t size);
/* Reads all of a range, or describes why it cannot. */
bool elf_file_read(const ElfFile *file, uint64_t offset, void *bytes, size_t size);
bool elf_file_has_magic(const ElfFile *file);
/* How far a program is loaded above the addresses that it was linked for. That is 0 unless it is a kernel
 * that can run anywhere, which is linked for address 0 and would be in flash there. */
uint64_t elf_file_bias(const ElfFile *file);
/* The first section of a type, or null. */
Elf_Scn *elf_file_section(const ElfFile *file, unsigned type, GElf_Shdr *header);
