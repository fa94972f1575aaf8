/* Most 16-bit T32 instructions set flags whether or not the program wants them. */
#pragma once

#include "isa/operation.h"

/* Gives an op the variant that leaves the flags alone, if no one can see those that it would set. */
void drop_unread_flags(OpInfo *infos, unsigned count);
