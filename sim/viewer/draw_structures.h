/* A structure load or store: memory above, registers below, and a line from each element to its lane. */
#pragma once

#include "sim/viewer/canvas.h"

void draw_structures(const Canvas *canvas, const Scene *scene, const StopState *stop, Box box);
