/* The code around the PC, the flags and the general registers. */
#pragma once

#include "sim/viewer/canvas.h"

void draw_code(const Canvas *canvas, const Scene *scene, Box box);
void draw_registers(const Canvas *canvas, const Scene *scene, Box box);
int registers_height(const Canvas *canvas, const Scene *scene);
