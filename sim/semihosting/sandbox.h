/* The host files that a guest may use: regular files beneath one folder, up to a limit.
 * Each function returns a negated errno on failure. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SANDBOX_MAX_CREATED_FILES = 16384 };
#define SANDBOX_MAX_BYTES (UINT64_C(4) << 30) /* written in all */

typedef struct Sandbox {
    int root; /* -1 if there is none */
    char *root_path;
    unsigned created_files;
    uint64_t written_bytes;
} Sandbox;

int sandbox_set_root(Sandbox *sandbox, const char *folder);
void sandbox_free(Sandbox *sandbox);

/* 0, unless the host refuses the system call on which all the following rely. */
int sandbox_check(const Sandbox *sandbox);
/* Takes the flags of open(), and returns a descriptor. */
int sandbox_open(Sandbox *sandbox, const char *path, int flags);
int64_t sandbox_write(Sandbox *sandbox, int descriptor, const void *bytes, size_t size);
int sandbox_remove(const Sandbox *sandbox, const char *path);
int sandbox_rename(const Sandbox *sandbox, const char *from, const char *to);
