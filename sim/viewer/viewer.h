/* The window, as the console sees it. SDL2 is loaded only when one of these first needs it. */
#pragma once

#include "halfstep.h"
#include "halfstep/symbols.h"

typedef struct Viewer Viewer;

/* Creates no window yet. Null if the host is out of memory. */
Viewer *viewer_create(void);
void viewer_destroy(Viewer *viewer);
/* Why the last call that returned false did so. */
const char *viewer_error(const Viewer *viewer);

/* Call at every stop, window or not: it is cheap, and what differs from the call before is highlighted. */
void viewer_follow(Viewer *viewer, HalfstepMachine *machine, HalfstepSymbols *symbols);
bool viewer_open(Viewer *viewer);
bool viewer_is_open(const Viewer *viewer);
/* Call some thirty times a second while the window is open and the console waits. Never blocks. Returns a
 * console command that a key asked for, such as "stepi", or null. */
const char *viewer_poll(Viewer *viewer);
/* Needs no display. */
bool viewer_save(Viewer *viewer, const char *png_path);
