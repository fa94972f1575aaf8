#include "sim/debugger/display/source.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "sim/frontend/inputs.h"

enum { MAX_SOURCE_BYTES = 64 << 20 };

/* The name comes from the program, which may call a device or a pipe its source. */
static FILE *open_source(const char *path)
{
    struct stat status;
    bool is_plain = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                    status.st_size <= MAX_SOURCE_BYTES;
    if (is_plain && !find_input(path))
        protect_input(path);
    return is_plain ? fopen(path, "r") : NULL;
}

int show_source(const Output *output, const HalfstepLine *place, int count)
{
    char path[PATH_MAX], *text = NULL;
    snprintf(path, sizeof path, "%s/%s", place->folder && *place->file != '/' ? place->folder : "",
             place->file);
    FILE *file = open_source(path);
    if (!file && !(file = open_source(place->file)))
        return -1;
    size_t capacity = 0;
    int shown = 0;
    for (int number = 1; shown < count && getline(&text, &capacity, file) > 0; number++) {
        if (number < place->line)
            continue;
        print_styled(output, STYLE_FAINT, "%d", number);
        putchar('\t');
        for (const char *c = text; *c; c++)
            if (!iscntrl((unsigned char)*c) || *c == '\t')
                putchar(*c);
        putchar('\n');
        shown++;
    }
    free(text);
    fclose(file);
    return shown;
}
