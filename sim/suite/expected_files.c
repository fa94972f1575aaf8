#include "sim/suite/expected_files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "halfstep/hex.h"
#include "sim/support/compression.h"

bool has_elf_ending(const char *path)
{
    size_t length = strlen(path);
    return length > 4 && strcasecmp(path + length - 4, ".elf") == 0;
}

size_t program_stem_length(const char *program)
{
    const char *dot = strrchr(program, '.');
    bool has_ending = has_elf_ending(program) || (dot && !strchr(dot, '/') && halfstep_is_hex_image(program));
    return has_ending ? (size_t)(dot - program) : strlen(program);
}

void folder_listing_free(FolderListing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    free(listing->folder);
    *listing = (FolderListing){0};
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool list_folder(FolderListing *listing, const char *folder)
{
    if (listing->folder && strcmp(listing->folder, folder) == 0)
        return true;
    folder_listing_free(listing);
    int count = scandir(folder, &listing->entries, NULL, by_name);
    listing->count = count < 0 ? 0 : count;
    return count >= 0 && (listing->folder = strdup(folder));
}

static size_t first_not_before(const FolderListing *listing, const char *prefix)
{
    size_t low = 0, high = listing->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(listing->entries[middle]->d_name, prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ending(const char *ending, const char *wanted)
{
    size_t length = strlen(ending);
    for (const Compression *compression; (compression = compression_named(ending, length));)
        length -= strlen(compression->suffix);
    return length == strlen(wanted) && strncasecmp(ending, wanted, length) == 0;
}

static bool append(ExpectedFiles *found, const char *program, const char *ending, bool is_trace)
{
    ExpectedFile *files = reallocarray(found->files, found->count + 1, sizeof *files);
    if (!files)
        return false;
    found->files = files;
    files[found->count].is_trace = is_trace;
    if (asprintf(&files[found->count].path, "%.*s.%s", (int)program_stem_length(program), program, ending) <
        0)
        return false;
    found->count++;
    return true;
}

bool find_expected_files(const char *program, FolderListing *listing, ExpectedFiles *found)
{
    const char *slash = strrchr(program, '/'), *name = slash ? slash + 1 : program;
    char folder[PATH_MAX + 1], prefix[NAME_MAX + 2];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - program), program);
    snprintf(prefix, sizeof prefix, "%.*s.", (int)(program + program_stem_length(program) - name), name);
    if (!list_folder(listing, folder))
        return false;
    size_t length = strlen(prefix);
    for (size_t i = first_not_before(listing, prefix); i < listing->count; i++) {
        const char *entry = listing->entries[i]->d_name;
        if (strncmp(entry, prefix, length) != 0)
            break;
        bool is_trace = is_ending(entry + length, "tarmac");
        if ((is_trace || is_ending(entry + length, "out")) &&
            !append(found, program, entry + length, is_trace))
            return false;
    }
    return true;
}

void expected_files_free(ExpectedFiles *found)
{
    for (size_t i = 0; i < found->count; i++)
        free(found->files[i].path);
    free(found->files);
}
