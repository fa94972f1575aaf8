/* Explaining a failure to reserve memory. */
#pragma once

#include <sys/resource.h>

/* Words to add to the message, which are empty unless the process has a limit that is the likely cause. */
static inline const char *address_space_hint(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return "; raise `ulimit -v`, which counts even the memory that halfstep reserves and never touches";
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        return "; raise `ulimit -d`, which counts even the memory that halfstep reserves and never touches";
    return "";
}
