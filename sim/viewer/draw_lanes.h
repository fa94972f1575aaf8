/* The vector registers as lanes, and the fields of the one that is selected. */
#pragma once

#include "sim/viewer/canvas.h"

/* A lane, coloured by its class and magnitude. */
void draw_lane(const Canvas *canvas, Box box, ValueType type, uint64_t bits, bool as_hex);
void draw_legend(const Canvas *canvas, Box line, ValueType type);
void draw_vectors(Canvas *canvas, Scene *scene, Box box);
void draw_selected_lane(const Canvas *canvas, const Scene *scene, Box box);
