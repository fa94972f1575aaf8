#include "sim/semihosting/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int sandbox_set_root(Sandbox *sandbox, const char *folder)
{
    int root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return -errno;
    sandbox_free(sandbox);
    sandbox->root = root;
    sandbox->root_path = realpath(folder, NULL);
    return 0;
}

void sandbox_free(Sandbox *sandbox)
{
    if (sandbox->root >= 0)
        close(sandbox->root);
    free(sandbox->root_path);
}

/* An absolute path is as good as a relative one if it spells out the root. */
static const char *relative_path(const Sandbox *sandbox, const char *path)
{
    if (!sandbox->root_path || path[0] != '/')
        return path;
    size_t length = strcmp(sandbox->root_path, "/") ? strlen(sandbox->root_path) : 0;
    if (strncmp(path, sandbox->root_path, length) != 0 || path[length] != '/')
        return path;
    return path + length + strspn(path + length, "/");
}

/* The kernel does the confining, so no "..", symbolic link or rename in mid-flight can lead outside. */
static int open_beneath(const Sandbox *sandbox, const char *path, int flags)
{
    if (sandbox->root < 0)
        return -EACCES;
    struct open_how how = {
        .flags = flags | O_CLOEXEC,
        .mode = flags & O_CREAT ? 0666 : 0,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS,
    };
    /* EAGAIN means that a rename somewhere on the host raced with a "..". */
    int descriptor, attempts = 16;
    do
        descriptor = syscall(SYS_openat2, sandbox->root, path, &how, sizeof how);
    while (descriptor < 0 && errno == EAGAIN && --attempts);
    return descriptor >= 0 ? descriptor : errno == EXDEV ? -EACCES : -errno;
}

int sandbox_check(const Sandbox *sandbox)
{
    /* A filter of system calls chooses its own errno. But a call that gets through fails these arguments in
     * one known way, whatever the state of the root. */
    errno = 0;
    syscall(SYS_openat2, sandbox->root, "", NULL, 0);
    return sandbox->root < 0 || errno == EINVAL ? 0 : -errno;
}

static int check_regular(int folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW | (*name ? 0 : AT_EMPTY_PATH)) != 0)
        return -errno;
    return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? -EISDIR : -EACCES;
}

/* Looks without opening, which alone can block on a FIFO or set a device going. */
static int inspect(const Sandbox *sandbox, const char *path)
{
    int descriptor = open_beneath(sandbox, path, O_PATH);
    if (descriptor < 0)
        return descriptor;
    int verdict = check_regular(descriptor, "");
    close(descriptor);
    return verdict;
}

int sandbox_open(Sandbox *sandbox, const char *path, int flags)
{
    path = relative_path(sandbox, path);
    int verdict = inspect(sandbox, path);
    bool creates = verdict == -ENOENT && flags & O_CREAT;
    if (verdict < 0 && !creates)
        return verdict;
    if (creates && sandbox->created_files == SANDBOX_MAX_CREATED_FILES)
        return -ENOSPC;
    int descriptor = open_beneath(sandbox, path, flags | O_NONBLOCK | O_NOCTTY);
    sandbox->created_files += creates && descriptor >= 0;
    return descriptor;
}

int64_t sandbox_write(Sandbox *sandbox, int descriptor, const void *bytes, size_t size)
{
    /* The hole that a seek past the end leaves counts as written. */
    struct stat status;
    off_t position = lseek(descriptor, 0, SEEK_CUR);
    if (position < 0 || fstat(descriptor, &status) != 0)
        return -errno;
    uint64_t gap = position > status.st_size ? position - status.st_size : 0;
    if (size + gap > SANDBOX_MAX_BYTES - sandbox->written_bytes)
        return -ENOSPC;
    ssize_t count = write(descriptor, bytes, size);
    if (count < 0)
        return -errno;
    sandbox->written_bytes += count + gap;
    return count;
}

/* Returns a descriptor of the folder that holds `path`, and points `name` at the last component. */
static int open_parent(const Sandbox *sandbox, const char *path, const char **name)
{
    path = relative_path(sandbox, path);
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(*name - path), path);
    return open_beneath(sandbox, folder, O_PATH | O_DIRECTORY);
}

int sandbox_remove(const Sandbox *sandbox, const char *path)
{
    const char *name;
    int folder = open_parent(sandbox, path, &name);
    if (folder < 0)
        return folder;
    int result = check_regular(folder, name);
    if (result == 0 && unlinkat(folder, name, 0) != 0)
        result = -errno;
    close(folder);
    return result;
}

static int rename_regular(int from_folder, const char *from, int to_folder, const char *to)
{
    int source = check_regular(from_folder, from), target = check_regular(to_folder, to);
    if (source < 0)
        return source;
    if (target < 0 && target != -ENOENT)
        return target;
    return renameat(from_folder, from, to_folder, to) == 0 ? 0 : -errno;
}

int sandbox_rename(const Sandbox *sandbox, const char *from, const char *to)
{
    int from_folder = open_parent(sandbox, from, &from);
    if (from_folder < 0)
        return from_folder;
    int to_folder = open_parent(sandbox, to, &to), result = to_folder;
    if (to_folder >= 0) {
        result = rename_regular(from_folder, from, to_folder, to);
        close(to_folder);
    }
    close(from_folder);
    return result;
}
