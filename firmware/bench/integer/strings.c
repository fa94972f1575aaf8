/* Builds paths and copies records with the C library's string functions, at every alignment. */
#include <string.h>

#include "bench.h"

enum { NAMES = 256, LONGEST = 60, DEPTH = 4, LARGEST_RECORD = 700, ARENA = 16384 };

static _Alignas(16) char names[NAMES][LONGEST + 1], path[DEPTH * (LONGEST + 1) + 16], arena[2][ARENA];

KERNEL size_t build_path(void)
{
    char *end = path;
    for (int i = 0; i < DEPTH; i++) {
        *end++ = '/';
        end += strlen(strcpy(end, names[random_below(NAMES)]));
    }
    return strlen(path);
}

KERNEL void store_record(size_t length)
{
    size_t size = length + random_below(LARGEST_RECORD - length);
    char *record = arena[0] + random_below(ARENA - size);
    memset(record, (int)length, size);
    memcpy(record, path, length);
    memcpy(arena[1] + random_below(ARENA - size), record, size);
}

int main(void)
{
    for (int i = 0; i < NAMES; i++)
        for (unsigned length = 3 + random_below(LONGEST - 2); length--;)
            names[i][length] = (char)('a' + random_below(26));
    for (unsigned round = 0; round < rounds(ROUNDS); round++) {
        store_record(build_path());
        checksum_sample(arena, sizeof arena);
    }
    checksum_all(arena, sizeof arena);
    checksum_print();
}
