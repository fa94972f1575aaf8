/* The --junit option of `check` and `test`. */
#pragma once

#include "sim/frontend/output_file.h"

/* Call it when nothing more can keep the run from starting. It claims `path`, and removes the report of an
 * earlier run. It reports a failure, and returns false. */
bool junit_open(OutputFile *file, const char *path);
/* Null on a failure, which junit_close() then reports. */
FILE *junit_start(OutputFile *file);
/* If the report was not started, no file is left. */
bool junit_close(OutputFile *file);
