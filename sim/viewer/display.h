/* What halfstep-viewer.so offers: a canvas, which can be shown in a window or saved. It is the only part of
 * halfstep that links SDL2. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The name changes whenever this header does, so that a module from another build is refused. */
#define DISPLAY_SYMBOL halfstep_display_2

typedef struct Display Display;
typedef uint32_t Colour; /* 0xRRGGBB */

static inline Colour mix_colours(Colour from, Colour to, double share)
{
    Colour mixed = 0;
    for (int shift = 0; shift < 24; shift += 8)
        mixed |= (Colour)((from >> shift & 0xff) * (1 - share) + (to >> shift & 0xff) * share + 0.5) << shift;
    return mixed;
}

typedef struct Box {
    int x, y, width, height;
} Box;

typedef enum Font { FONT_NORMAL, FONT_SMALL, FONT_COUNT } Font;

typedef struct Glyph {
    int width, height;
} Glyph;

/* Any other key is its character. */
enum { KEY_ESCAPE = 27, KEY_UP = 256, KEY_DOWN, KEY_LEFT, KEY_RIGHT };

typedef struct DisplayEvent {
    enum { EVENT_KEY, EVENT_POINT, EVENT_CLICK, EVENT_SCROLL, EVENT_RESIZE, EVENT_CLOSE } kind;
    int key;
    int x, y; /* a position, the window's size, or in y the rows to scroll down */
} DisplayEvent;

typedef struct DisplayFunctions {
    Display *(*create)(void);
    void (*destroy)(Display *display);
    const char *(*error)(void);

    /* Starts a picture, and tells the size of a character in each font. */
    bool (*begin)(Display *display, int width, int height, int font_size, Glyph glyphs[FONT_COUNT]);
    void (*fill)(Display *display, Box box, Colour colour);
    void (*blend)(Display *display, int x, int y, Colour colour, double opacity);
    void (*write)(Display *display, int x, int y, Font font, Colour colour, const char *text, int length);
    /* The picture as PNG, in memory that the caller frees, or null. */
    void *(*encode)(Display *display, size_t *size);

    bool (*open)(Display *display, int width, int height, int least_width, int least_height);
    void (*close)(Display *display);
    void (*show)(Display *display, const char *title);
    bool (*next_event)(Display *display, DisplayEvent *event);
} DisplayFunctions;

extern __attribute__((visibility("default"))) const DisplayFunctions DISPLAY_SYMBOL;
