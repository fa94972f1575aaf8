/* What stands between a check that found no difference, and one that proves the device right. */
#pragma once

#include "sim/trace/findings/findings.h"

/* Fills in `objections`, for a file that has been read to its end. */
void list_objections(Check *check);
