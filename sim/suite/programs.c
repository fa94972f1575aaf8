#include "sim/suite/programs.h"

#include <elf.h>
#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/frontend/streams.h"

/* A damaged NAME.elf counts, so that it fails rather than drops out of the suite unnoticed. */
static bool is_program(const FTSENT *entry)
{
    if (entry->fts_namelen > 4 && strcasecmp(entry->fts_name + entry->fts_namelen - 4, ".elf") == 0)
        return true;
    Elf32_Ehdr header; /* as far as e_machine, a 64-bit header is the same */
    FILE *file = entry->fts_info == FTS_F ? fopen(entry->fts_accpath, "rb") : NULL;
    bool is_read = file && fread(&header, sizeof header, 1, file) == 1;
    if (file)
        fclose(file);
    return is_read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_EXEC &&
           (header.e_machine == EM_ARM || header.e_machine == EM_AARCH64);
}

static bool append(Programs *programs, const char *path)
{
    char **paths = programs->paths;
    if (!(programs->count & (programs->count - 1)) &&
        !(paths = reallocarray(paths, 2 * programs->count + 1, sizeof *paths)))
        return false;
    programs->paths = paths;
    char *copy = strdup(path);
    if (copy)
        paths[programs->count++] = copy;
    return copy;
}

bool programs_add(Programs *programs, const char *path)
{
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
    int status = walk ? 0 : report_error("'%s': %s", path, strerror(errno));
    for (FTSENT *entry; !status && (entry = fts_read(walk));) {
        bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE;
        if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            status = report_error("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (is_file && (entry->fts_level == FTS_ROOTLEVEL || is_program(entry)) &&
                 !append(programs, entry->fts_path))
            status = report_error("out of memory");
    }
    if (walk)
        fts_close(walk);
    return !status;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void programs_select(Programs *programs, uint64_t index, uint64_t total)
{
    char **paths = programs->paths;
    size_t kept = 0, distinct = 0;
    qsort(paths, programs->count, sizeof *paths, by_name);
    for (size_t i = 0; i < programs->count; i++) {
        bool repeats = i + 1 < programs->count && strcmp(paths[i], paths[i + 1]) == 0;
        if (!repeats && distinct++ % total == index - 1)
            paths[kept++] = paths[i];
        else
            free(paths[i]);
    }
    programs->count = kept;
}

void programs_free(Programs *programs)
{
    for (size_t i = 0; i < programs->count; i++)
        free(programs->paths[i]);
    free(programs->paths);
}
