/* Limits on reserving memory. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

static inline bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static inline bool address_space_is_limited(void)
{
    return is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}

/* Words to add to the message of a failure, which are empty unless the process has a limit that is the likely
 * cause. */
static inline const char *address_space_hint(void)
{
    if (is_limited(RLIMIT_AS))
        return "; raise `ulimit -v`, which counts even the memory that halfstep reserves and never touches";
    if (is_limited(RLIMIT_DATA))
        return "; raise `ulimit -d`, which counts even the memory that halfstep reserves and never touches";
    return "";
}
