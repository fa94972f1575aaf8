#include "sim/frontend/streams.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

volatile sig_atomic_t caught_signal;

bool flush_output(void)
{
    static bool failed;
    if (!failed && (fflush(stdout) != 0 || ferror(stdout))) {
        fprintf(stderr, "halfstep: cannot write to standard output: %s\n", strerror(errno));
        failed = true;
    }
    return !failed;
}

int report_error(const char *format, ...)
{
    flush_output();
    va_list arguments;
    va_start(arguments, format);
    fputs("halfstep: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return EXIT_UNUSABLE;
}

static bool write_console(void *context, const void *bytes, size_t size)
{
    (void)context;
    fwrite_unlocked(bytes, 1, size, stdout);
    return !ferror_unlocked(stdout) || flush_output();
}

static ptrdiff_t read_console(void *context, void *bytes, size_t size, bool wait)
{
    (void)context;
    flush_output(); /* the guest may have printed a prompt, whether it now waits or polls */
    /* Unlike read(), poll() ends at a signal even if the handler asks for calls to be restarted. */
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int ready = poll(&input, 1, 0);
    while (ready == 0 && wait && !caught_signal)
        ready = poll(&input, 1, SIGNAL_CHECK_MILLISECONDS);
    if (ready <= 0)
        return -1;
    ssize_t count = read(STDIN_FILENO, bytes, size);
    return count < 0 && errno != EINTR && errno != EAGAIN ? 0 : count;
}

const HalfstepConsole standard_console = {.write = write_console, .read = read_console};

bool write_standard_error(void *context, const void *bytes, size_t size)
{
    (void)context;
    return flush_output() && fwrite(bytes, 1, size, stderr) == size;
}

static void show_warning(void *context, const char *message)
{
    (void)context;
    report_error("%s", message);
}

void use_standard_streams(HalfstepMachine *machine)
{
    halfstep_set_console(machine, &standard_console);
    halfstep_set_stderr(machine, write_standard_error, NULL);
    halfstep_set_warning_handler(machine, show_warning, NULL);
}
