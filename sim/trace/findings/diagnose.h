/* Finding the usual mistake that gives the trace's result. */
#pragma once

#include "sim/trace/findings/divergence.h"

/* Fills in the divergence's diagnoses, likeliest first. `scratch` is a bare machine to experiment on. */
void diagnose(Divergence *divergence, HalfstepMachine *scratch);
