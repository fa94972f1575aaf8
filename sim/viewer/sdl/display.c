/* The canvas is an ordinary surface in memory, so that only the window needs a display. */
#include "sim/viewer/display.h"

#include <SDL.h>
#include <SDL_image.h>
#include <SDL_ttf.h>
#include <stdlib.h>
#include <string.h>

enum { CHARACTERS = 127, ROWS_PER_NOTCH = 3 };

struct Display {
    SDL_Surface *canvas;
    SDL_Window *window;
    int font_size;
    Glyph glyphs[FONT_COUNT];
    SDL_Surface *letters[FONT_COUNT][CHARACTERS]; /* in white */
};

static void forget_letters(Display *display)
{
    for (Font font = 0; font < FONT_COUNT; font++)
        for (int c = 0; c < CHARACTERS; c++)
            SDL_FreeSurface(display->letters[font][c]);
    memset(display->letters, 0, sizeof display->letters);
    display->font_size = 0;
}

static bool render_letters(Display *display, Font font, int size)
{
    const char *path = getenv("HALFSTEP_FONT");
    path = path && *path ? path : VIEWER_FONT;
    TTF_Font *face = TTF_OpenFont(path, size);
    if (!face)
        return !SDL_SetError("cannot read the font '%s'; set HALFSTEP_FONT to a monospaced TrueType file",
                             path);
    TTF_SetFontHinting(face, TTF_HINTING_LIGHT);
    TTF_GlyphMetrics(face, '0', NULL, NULL, NULL, NULL, &display->glyphs[font].width);
    display->glyphs[font].width = SDL_max(display->glyphs[font].width, 1);
    display->glyphs[font].height = SDL_max(TTF_FontHeight(face), 1);
    for (int c = '!'; c < CHARACTERS; c++)
        display->letters[font][c] = TTF_RenderGlyph_Blended(face, (Uint16)c, (SDL_Color){255, 255, 255, 255});
    TTF_CloseFont(face);
    return true;
}

static bool begin(Display *display, int width, int height, int font_size, Glyph glyphs[FONT_COUNT])
{
    if (font_size != display->font_size) {
        forget_letters(display);
        if (!render_letters(display, FONT_NORMAL, font_size) ||
            !render_letters(display, FONT_SMALL, font_size * 6 / 7))
            return false;
        display->font_size = font_size;
    }
    memcpy(glyphs, display->glyphs, sizeof display->glyphs);
    if (!display->canvas || display->canvas->w != width || display->canvas->h != height) {
        SDL_FreeSurface(display->canvas);
        display->canvas = SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGB888);
    }
    return display->canvas != NULL;
}

static void fill(Display *display, Box box, Colour colour)
{
    SDL_FillRect(display->canvas, &(SDL_Rect){box.x, box.y, box.width, box.height}, colour);
}

static void blend(Display *display, int x, int y, Colour colour, double opacity)
{
    SDL_Surface *canvas = display->canvas;
    if (x < 0 || y < 0 || x >= canvas->w || y >= canvas->h)
        return;
    Colour *pixel = (Colour *)((char *)canvas->pixels + (ptrdiff_t)y * canvas->pitch) + x;
    *pixel = mix_colours(*pixel, colour, opacity);
}

static void write_text(Display *display, int x, int y, Font font, Colour colour, const char *text, int length)
{
    for (int i = 0; i < length; i++, x += display->glyphs[font].width) {
        unsigned char c = (unsigned char)text[i];
        SDL_Surface *letter = display->letters[font][c < CHARACTERS ? c : '?'];
        if (!letter)
            continue;
        SDL_SetSurfaceColorMod(letter, colour >> 16 & 0xff, colour >> 8 & 0xff, colour & 0xff);
        SDL_BlitSurface(letter, NULL, display->canvas, &(SDL_Rect){x, y, 0, 0});
    }
}

static void *encode(Display *display, size_t *size)
{
    size_t room = 2 * (size_t)display->canvas->pitch * display->canvas->h;
    char *bytes = malloc(room);
    SDL_Surface *opaque = SDL_ConvertSurfaceFormat(display->canvas, SDL_PIXELFORMAT_RGB24, 0);
    SDL_RWops *stream = bytes && opaque ? SDL_RWFromMem(bytes, (int)room) : NULL;
    bool is_encoded = stream && IMG_SavePNG_RW(opaque, stream, 0) == 0;
    *size = is_encoded ? (size_t)SDL_RWtell(stream) : 0;
    if (stream)
        SDL_RWclose(stream);
    SDL_FreeSurface(opaque);
    if (is_encoded)
        return bytes;
    free(bytes);
    return NULL;
}

static void close_window(Display *display)
{
    if (display->window)
        SDL_DestroyWindow(display->window);
    display->window = NULL;
    SDL_VideoQuit();
}

static bool open_window(Display *display, int width, int height, int least_width, int least_height)
{
    /* Ctrl-C belongs to the console, and the desktop should go on as it would without a debugger. */
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    /* Without this folder there is no Wayland, whose library would say so on standard error. */
    if (!getenv("XDG_RUNTIME_DIR"))
        SDL_SetHint("SDL_VIDEODRIVER", "x11");
    if (SDL_VideoInit(NULL) != 0 || strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0) {
        close_window(display);
        return !SDL_SetError("there is no display for a window; `view save FILE.png` needs none");
    }
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0)
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_Rect screen = {.w = width, .h = height};
    SDL_GetDisplayUsableBounds(0, &screen);
    display->window =
        SDL_CreateWindow("halfstep", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                         SDL_min(width, screen.w), SDL_min(height, screen.h), SDL_WINDOW_RESIZABLE);
    if (!display->window)
        return false;
    SDL_SetWindowMinimumSize(display->window, least_width, least_height);
    return true;
}

static void show(Display *display, const char *title)
{
    SDL_Surface *surface = SDL_GetWindowSurface(display->window);
    if (surface && SDL_BlitSurface(display->canvas, NULL, surface, NULL) == 0)
        SDL_UpdateWindowSurface(display->window);
    SDL_SetWindowTitle(display->window, title);
}

static int key_of(SDL_Keycode key)
{
    switch (key) {
    case SDLK_UP: return KEY_UP;
    case SDLK_DOWN: return KEY_DOWN;
    case SDLK_LEFT: return KEY_LEFT;
    case SDLK_RIGHT: return KEY_RIGHT;
    case SDLK_KP_PLUS: return '+';
    case SDLK_KP_MINUS: return '-';
    default: return key < CHARACTERS ? key : 0;
    }
}

static bool translate(Display *display, const SDL_Event *from, DisplayEvent *to)
{
    switch (from->type) {
    case SDL_KEYDOWN:
        *to = (DisplayEvent){EVENT_KEY, .key = key_of(from->key.keysym.sym)};
        return !(from->key.keysym.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI));
    case SDL_MOUSEMOTION:
        *to = (DisplayEvent){EVENT_POINT, .x = from->motion.x, .y = from->motion.y};
        return true;
    case SDL_MOUSEBUTTONDOWN:
        *to = (DisplayEvent){EVENT_CLICK, .x = from->button.x, .y = from->button.y};
        return true;
    case SDL_MOUSEWHEEL:
        *to = (DisplayEvent){EVENT_SCROLL, .y = -ROWS_PER_NOTCH * from->wheel.y};
        return true;
    case SDL_WINDOWEVENT:
        *to =
            (DisplayEvent){.kind = from->window.event == SDL_WINDOWEVENT_CLOSE ? EVENT_CLOSE : EVENT_RESIZE};
        SDL_GetWindowSize(display->window, &to->x, &to->y);
        return true;
    default: return false;
    }
}

static bool next_event(Display *display, DisplayEvent *event)
{
    for (SDL_Event raw; SDL_PollEvent(&raw);)
        if (translate(display, &raw, event))
            return true;
    return false;
}

static Display *create(void)
{
    return TTF_Init() == 0 ? calloc(1, sizeof(Display)) : NULL;
}

static void destroy(Display *display)
{
    forget_letters(display);
    SDL_FreeSurface(display->canvas);
    close_window(display);
    free(display);
    TTF_Quit();
    SDL_Quit();
}

const DisplayFunctions DISPLAY_SYMBOL = {
    .create = create,
    .destroy = destroy,
    .error = SDL_GetError,
    .begin = begin,
    .fill = fill,
    .blend = blend,
    .write = write_text,
    .encode = encode,
    .open = open_window,
    .close = close_window,
    .show = show,
    .next_event = next_event,
};
