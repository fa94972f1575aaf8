/* Semihosting blocks hold register-sized fields. SYS_READ returns the count of bytes it did not read,
 * SYS_FLEN a length, and SYS_EXIT_EXTENDED carries the exit status in both execution states. */
#include <stdio.h>

#include "../../common/semihosting.h"

int main(void)
{
    static const char features[] = ":semihosting-features", missing[] = "no-such-folder/no-such-file";
    char text[9] = "";

    long file = SEMIHOST(SYS_OPEN, (uintptr_t)features, 0, sizeof features - 1);
    printf("open succeeds %d\n", file > 0);
    long length = SEMIHOST(SYS_FLEN, file);
    printf("length is at least 5: %d\n", length >= 5);
    printf("is a terminal %ld\n", (long)SEMIHOST(SYS_ISTTY, file));
    long unread = SEMIHOST(SYS_READ, file, (uintptr_t)text, 4);
    printf("read 4: %ld unread, \"%s\"\n", unread, text);
    printf("seek %ld\n", (long)SEMIHOST(SYS_SEEK, file, length - 2));
    printf("read 8 with 2 left: %ld unread\n", (long)SEMIHOST(SYS_READ, file, (uintptr_t)text, 8));
    printf("read 8 at the end: %ld unread\n", (long)SEMIHOST(SYS_READ, file, (uintptr_t)text, 8));
    printf("close %ld\n", (long)SEMIHOST(SYS_CLOSE, file));
    printf("open a missing file %ld\n", (long)SEMIHOST(SYS_OPEN, (uintptr_t)missing, 0, sizeof missing - 1));
    printf("-1 is an error %d\n", SEMIHOST(SYS_ISERROR, -1) != 0);
    printf("7 is an error %d\n", SEMIHOST(SYS_ISERROR, 7) != 0);
    SEMIHOST(SYS_EXIT_EXTENDED, APPLICATION_EXIT, 42);
    return 1;
}
