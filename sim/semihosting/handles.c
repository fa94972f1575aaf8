/* Closing the guest's handles, and putting them back as they were when the guest goes back in time. */
#include <unistd.h>

#include "sim/semihosting/semihosting.h"

int semihosting_close_handle(Semihosting *host, Handle *handle)
{
    Handle closed = *handle;
    *handle = (Handle){0};
    if (closed.kind == HANDLE_FILE && host->keeps_closed_files) {
        Handle *kept = &host->closed[host->close_count++ % SEMIHOSTING_KEPT_FILES], oldest = *kept;
        *kept = closed;
        closed = oldest;
    }
    return closed.kind == HANDLE_FILE ? close(closed.descriptor) : 0;
}

/* Takes a file out of its slot. The descriptor is -1 if the slot holds another. */
static int claim(Handle *slot, uint64_t serial)
{
    if (slot->kind != HANDLE_FILE || slot->serial != serial)
        return -1;
    int descriptor = slot->descriptor;
    *slot = (Handle){0};
    return descriptor;
}

void semihosting_rewind_handle(Semihosting *host, unsigned number, Handle old)
{
    Handle *handle = &host->handles[number];
    if (old.kind == HANDLE_FILE) {
        old.descriptor = claim(handle, old.serial);
        for (unsigned i = 0; i < SEMIHOSTING_KEPT_FILES && old.descriptor < 0; i++)
            old.descriptor = claim(&host->closed[i], old.serial);
        if (old.descriptor < 0)
            old = (Handle){0};
        else
            lseek(old.descriptor, old.position, SEEK_SET);
    }
    if (handle->kind == HANDLE_FILE)
        close(handle->descriptor);
    *handle = old;
}

void semihosting_close_all(Semihosting *host)
{
    host->keeps_closed_files = false;
    for (unsigned i = 0; i < SEMIHOSTING_MAX_HANDLES; i++)
        semihosting_close_handle(host, &host->handles[i]);
    for (unsigned i = 0; i < SEMIHOSTING_KEPT_FILES; i++)
        semihosting_close_handle(host, &host->closed[i]);
}
