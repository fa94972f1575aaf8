#include "sim/debugger/output/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/frontend/streams.h"

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

Output output_create(bool is_interactive)
{
    return (Output){.is_interactive = is_interactive, .has_colour = wants_colour()};
}

static bool write_console(void *context, const void *bytes, size_t size)
{
    Output *output = context;
    if (size)
        output->is_mid_line = ((const char *)bytes)[size - 1] != '\n';
    return standard_console.write(standard_console.context, bytes, size);
}

HalfstepConsole output_guest_console(Output *output)
{
    return (HalfstepConsole){output, write_console, standard_console.read};
}

const char *style_sequence(const Output *output, Style style)
{
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "\033[m",   [STYLE_ADDRESS] = "\033[34m", [STYLE_FUNCTION] = "\033[33m",
        [STYLE_FILE] = "\033[32m",  [STYLE_NAME] = "\033[36m",    [STYLE_CHANGED] = "\033[1;31m",
        [STYLE_STRONG] = "\033[1m", [STYLE_FAINT] = "\033[2m",
    };
    return output->has_colour ? sequences[style] : "";
}

void print_styled(const Output *output, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(style_sequence(output, style), stdout);
    vprintf(format, arguments);
    fputs(style_sequence(output, STYLE_PLAIN), stdout);
    va_end(arguments);
}

void start_fresh_line(Output *output)
{
    if (output->is_mid_line)
        putchar('\n');
    output->is_mid_line = false;
}

bool show_error(Output *output, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    start_fresh_line(output);
    output->has_failed = true;
    if (output->script)
        report_error("%s:%u: %s", output->script, output->script_line, message);
    else if (!output->is_interactive)
        report_error("%s", message);
    else if (flush_output())
        fprintf(stderr, "%serror:%s %s\n", style_sequence(output, STYLE_CHANGED),
                style_sequence(output, STYLE_PLAIN), message);
    return false;
}
