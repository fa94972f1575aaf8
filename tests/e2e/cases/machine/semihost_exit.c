/* The feature file, then SYS_EXIT with a reason other than ApplicationExit, which is status 1. */
#include <stdio.h>

#include "../../common/semihosting.h"

int main(void)
{
    unsigned char bytes[5] = {0};
    long fd = SEMIHOST(SYS_OPEN, (uintptr_t)":semihosting-features", 0, 21);
    printf("unread %ld\n", (long)SEMIHOST(SYS_READ, fd, (uintptr_t)bytes, 5));
    printf("magic %.4s, EXIT_EXTENDED %d, STDOUT_STDERR %d\n", bytes, bytes[4] & 1, bytes[4] >> 1 & 1);
    printf("close %ld\n", (long)SEMIHOST(SYS_CLOSE, fd));
    semihost(SYS_WRITE0, (uintptr_t)"written by SYS_WRITE0\n");
#ifdef __aarch64__
    SEMIHOST(SYS_EXIT, RUN_TIME_ERROR, 5);
#else
    semihost(SYS_EXIT, RUN_TIME_ERROR);
#endif
    return 9;
}
