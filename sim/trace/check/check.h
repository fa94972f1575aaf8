/* Checking a golden trace, or a file of test vectors, against the simulator. */
#pragma once

#include "sim/trace/findings/findings.h"

/* Whether a line is a record of any format. */
bool is_record(const char *line);
/* Always finish with check_free(). */
Verdict check_file(Check *check, const char *path, const CheckOptions *options);
void check_free(Check *check);
