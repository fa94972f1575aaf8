/* The expressions that `display` has asked to be shown at every stop. */
#pragma once

#include "sim/debugger/display/memory.h"

enum { MAX_DISPLAYS = 64 };

typedef struct AutoDisplay {
    int number;
    Format format;
    char *expression;
} AutoDisplay;

typedef struct AutoDisplayList {
    AutoDisplay items[MAX_DISPLAYS];
    unsigned count;
    int last_number;
} AutoDisplayList;

/* Those after it move up. */
void remove_display(AutoDisplayList *displays, AutoDisplay *display);
/* Writes "1: /x sum". */
void print_display_title(const AutoDisplay *display);
/* These two leave out a display whose variables are out of scope. */
void show_display(const Output *output, Inferior *inferior, const AutoDisplay *display);
void show_displays(const Output *output, Inferior *inferior, const AutoDisplayList *displays);
