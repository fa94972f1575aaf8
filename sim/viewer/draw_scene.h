/* The layout of the window, its top and bottom lines, and the explanation of the next instruction. */
#pragma once

#include "sim/viewer/canvas.h"

void draw_scene(Canvas *canvas, Scene *scene, Box window);
