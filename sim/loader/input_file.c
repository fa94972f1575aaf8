#include "sim/loader/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool input_file_fail(const InputFile *file, const char *format, ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(file->error, file->error_size, "%.500s: %s", file->path, reason);
    return false;
}

bool input_file_open(InputFile *file)
{
    /* Look before opening: that alone can block on a FIFO, or set a device going. */
    struct stat status;
    file->descriptor = -1;
    if (stat(file->path, &status) != 0)
        return input_file_fail(file, "%s", errno == ENOENT ? "no such file" : strerror(errno));
    if (S_ISDIR(status.st_mode))
        return input_file_fail(file, "is a directory, not a file");
    if (S_ISFIFO(status.st_mode))
        return input_file_fail(file, "is a pipe (FIFO), not a regular file");
    if (!S_ISREG(status.st_mode))
        return input_file_fail(file, "is a device or socket, not a regular file");
    if (status.st_size == 0)
        return input_file_fail(file, "is empty");
    file->size = status.st_size;
    file->descriptor = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return file->descriptor >= 0 || input_file_fail(file, "cannot be read: %s", strerror(errno));
}

void input_file_close(InputFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
}

bool input_file_holds(const InputFile *file, uint64_t offset, uint64_t size)
{
    return size == 0 || (offset <= file->size && size <= file->size - offset);
}

bool input_file_read(const InputFile *file, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file->descriptor, (char *)bytes + done, size - done, offset + done);
        if (count <= 0)
            return input_file_fail(file, "cannot be read: %s",
                                   count < 0 ? strerror(errno) : "it is truncated");
        done += count;
    }
    return true;
}

bool input_file_read_whole(const InputFile *file, uint64_t max_size, Blob *contents)
{
    if (file->size > max_size)
        return input_file_fail(file, "is too large: the limit for such a file is %" PRIu64 " MiB",
                               max_size >> 20);
    *contents = (Blob){malloc(file->size), file->size};
    if (!contents->bytes)
        return input_file_fail(file, "the host is out of memory");
    return input_file_read(file, 0, contents->bytes, contents->size);
}
