#include "sim/core/history/log.h"

#include <stdlib.h>
#include <string.h>

static bool resize(ReplayLog *log, size_t capacity)
{
    uint8_t *bytes = realloc(log->bytes, capacity);
    if (bytes) {
        log->bytes = bytes;
        log->capacity = capacity;
    }
    return bytes != NULL;
}

bool log_insert(ReplayLog *log, uint64_t position, const ReplayEvent *event, const void *bytes)
{
    size_t length = event_length(event->size), needed = log->end - log->start + length;
    if (needed > log->capacity && !resize(log, needed + needed / 4))
        return false;
    uint8_t *place = log->bytes + (position - log->start);
    memmove(place + length, place, log->end - position);
    memcpy(place, event, sizeof *event);
    if (event->size)
        memcpy(place + sizeof *event, bytes, event->size);
    log->end += length;
    return true;
}

void log_keep(ReplayLog *log, uint64_t start, uint64_t end)
{
    if (start == log->start && end == log->end)
        return;
    if (start != log->start)
        memmove(log->bytes, log->bytes + (start - log->start), end - start);
    log->start = start;
    log->end = end;
    resize(log, end - start + sizeof(ReplayEvent)); /* gives the rest back to the host */
}
