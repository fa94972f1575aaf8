/* Rewrites the ops of a block as cheaper ones that leave the same state wherever the block can stop. */
#pragma once

#include "isa/operation.h"

void simplify_ops(Op *ops, OpInfo *infos, unsigned count);
