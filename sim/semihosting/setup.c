/* What semihosting is told before the guest runs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/machine.h"

void semihosting_init(Semihosting *host, uint64_t ram_base, uint64_t ram_size)
{
    *host = (Semihosting){
        .sandbox.root = -1,
        .handles = {{.kind = HANDLE_INPUT}, {.kind = HANDLE_OUTPUT}, {.kind = HANDLE_ERROR}},
        .heap_start = ram_base,
        .heap_end = ram_base + ram_size,
    };
}

void semihosting_free(Semihosting *host)
{
    semihosting_close_all(host);
    sandbox_free(&host->sandbox);
    free(host->command_line);
}

void semihosting_reserve(Semihosting *host, uint64_t base, uint64_t size)
{
    if (base < host->heap_end && base + size > host->heap_start)
        host->heap_start = base + size < host->heap_end ? base + size : host->heap_end;
}

bool halfstep_set_fs_root(HalfstepMachine *machine, const char *folder)
{
    int result = sandbox_set_root(&machine->semihosting.sandbox, folder);
    return result == 0 || machine_fail(machine, "%s: %s", folder, strerror(-result));
}

/* The guest gets one string. newlib's start-up code splits it at blanks, and knows quotes but no escapes. */
static const char *quote_for(const char *argument)
{
    if (*argument && !strchr(argument, ' ') && !strchr("\"'", *argument))
        return "";
    return strchr(argument, '"') ? "'" : "\"";
}

bool halfstep_set_arguments(HalfstepMachine *machine, int count, const char *const *arguments)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    for (int i = 0; stream && i < count; i++) {
        const char *quote = quote_for(arguments[i]);
        fprintf(stream, "%s%s%s%s", i ? " " : "", quote, arguments[i], quote);
    }
    if (!stream || fclose(stream) != 0) {
        free(text);
        return machine_fail(machine, "out of memory");
    }
    free(machine->semihosting.command_line);
    machine->semihosting.command_line = text;
    return true;
}
