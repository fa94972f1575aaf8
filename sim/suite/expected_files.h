/* Finding the files that lie beside a program and say what it should do. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct ExpectedFile {
    char *path;
    bool is_trace; /* or else it holds the console output */
} ExpectedFile;

typedef struct ExpectedFiles {
    ExpectedFile *files; /* in order of name */
    size_t count;
} ExpectedFiles;

/* The folder that was searched last, kept so that a large one is not read again for each of its programs.
 * Starts zeroed. */
typedef struct FolderListing {
    char *folder;
    struct dirent **entries;
    size_t count;
} FolderListing;

bool has_elf_ending(const char *path);
/* The length of the NAME in NAME.elf, or in a hex image's NAME.hex or the like; otherwise that of the whole
 * path. */
size_t program_stem_length(const char *program);
/* Finds NAME.out and NAME.tarmac. The ending may be in either letter case, and followed by that of any
 * compression, readable or not, so that no file is passed over for the way it was saved. False with errno
 * set. */
bool find_expected_files(const char *program, FolderListing *listing, ExpectedFiles *found);
void expected_files_free(ExpectedFiles *found);
void folder_listing_free(FolderListing *listing);
