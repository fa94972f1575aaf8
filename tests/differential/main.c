/* The halfstep side of compare_qemu.py and compare_blocks.py. It uses only the library's public interface. */
#include <stdlib.h>
#include <string.h>

#include "tests/differential/cases.h"

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        die("cannot open %s", path);
    return file;
}

int main(int argc, char **argv)
{
    if (argc == 6 && !strcmp(argv[1], "prepare"))
        prepare_batch(parse_isa(argv[2]), strtoull(argv[3], NULL, 0), strtoul(argv[4], NULL, 0), stdin,
                      open_file(argv[5], "wb"));
    else if (argc == 5 && !strcmp(argv[1], "compare"))
        compare_batch(parse_isa(argv[2]), open_file(argv[3], "rb"), open_file(argv[4], "rb"));
    else
        die("usage: driver prepare ISA SEED REPEATS BATCH <LIST\n"
            "       driver compare ISA BATCH RESULTS");
    return 0;
}
