/* The C library's files over semihosting: create, seek, overwrite, read, remove, and main's status. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __aarch64__
#define ISA "a64"
#elif defined __thumb__
#define ISA "t32"
#else
#define ISA "a32"
#endif

int main(void)
{
    const char *name = "semihost_file." ISA ".tmp";
    char text[32] = "";
    int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (fd < 0)
        return 1;
    printf("wrote %d\n", (int)write(fd, "0123456789abcdef", 16));
    printf("seek %d\n", (int)lseek(fd, 4, SEEK_SET));
    printf("wrote %d\n", (int)write(fd, "XY", 2));
    printf("close %d\n", close(fd));
    fd = open(name, O_RDONLY);
    if (fd < 0)
        return 1;
    int n = read(fd, text, 31);
    printf("read %d %s\n", n, text);
    printf("read at the end %d\n", (int)read(fd, text, 31));
    printf("seek from the end %d\n", (int)lseek(fd, -3, SEEK_END));
    n = read(fd, text, 31);
    printf("read %d %.3s\n", n, text);
    close(fd);
    printf("unlink %d\n", unlink(name));
    return 42;
}
