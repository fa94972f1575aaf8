/* Single-instruction test vectors: "ISA OPCODE IN=VALUE... -> OUT=VALUE...". */
#pragma once

#include "sim/trace/findings/findings.h"

bool is_vector_line(const char *line);
/* For a line that is not one. */
bool might_be_vector(const char *line);
void check_vectors(Check *check);
