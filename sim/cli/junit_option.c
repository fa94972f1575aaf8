#include "sim/cli/junit_option.h"

#include <sys/stat.h>

#include "sim/frontend/streams.h"
#include "sim/trace/check/check.h"

enum { INSPECTED_LINES = 1000 };

/* In `check --junit *.tarmac` the first trace is no input, but it is not meant as the report either. */
static bool holds_trace(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    Lines lines;
    bool is_trace = false;
    const char *line = lines_open(&lines, path) ? lines_next(&lines) : NULL;
    /* An earlier report may quote a trace. */
    for (; line && *line != '<' && !is_trace && lines.number <= INSPECTED_LINES; line = lines_next(&lines))
        is_trace = is_record(line);
    lines_close(&lines);
    return is_trace;
}

bool junit_open(OutputFile *file, const char *path)
{
    if (!output_file_open(file, path, OUTPUT_WHOLE))
        return !report_error("--junit: %s", file->error);
    if (!file->is_stream && holds_trace(path)) {
        output_file_close(file, false);
        return !report_error("--junit: %s: holds a trace or test vectors, and would be overwritten; was the "
                             "output's name left out?",
                             path);
    }
    output_file_remove_old(file);
    return true;
}

FILE *junit_start(OutputFile *file)
{
    flush_output(); /* which comes first if the report goes to standard output too */
    return output_file_start(file);
}

bool junit_close(OutputFile *file)
{
    return output_file_close(file, true) || !report_error("--junit: %s", file->error);
}
