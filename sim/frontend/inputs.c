#include "sim/frontend/inputs.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/frontend/streams.h"

typedef struct Input {
    struct Input *next;
    dev_t device;
    ino_t inode;
    char path[];
} Input;

static Input *inputs;

const char *protect_input(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return path;
    Input *input = malloc(sizeof *input + strlen(path) + 1);
    if (!input)
        exit(report_error("out of memory"));
    *input = (Input){inputs, status.st_dev, status.st_ino};
    memcpy(input->path, path, strlen(path) + 1);
    inputs = input;
    return path;
}

void release_input(const char *path)
{
    Input **link = &inputs;
    while (*link && strcmp((*link)->path, path) != 0)
        link = &(*link)->next;
    Input *input = *link;
    if (input)
        *link = input->next;
    free(input);
}

static bool is_same_file(const Input *input, const struct stat *status)
{
    return input->device == status->st_dev && input->inode == status->st_ino;
}

const char *find_input(const char *path)
{
    struct stat status, now;
    if (stat(path, &status) != 0)
        return NULL;
    /* The inode of an input that has been deleted since may belong to another file by now. */
    for (const Input *input = inputs; input; input = input->next)
        if (is_same_file(input, &status) && stat(input->path, &now) == 0 && is_same_file(input, &now))
            return input->path;
    return NULL;
}
