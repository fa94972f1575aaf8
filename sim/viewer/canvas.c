#include "sim/viewer/canvas.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TEXT = 512 };

static int at_most(int wanted, int room)
{
    return wanted < room ? wanted : room > 0 ? room : 0;
}

Box take_top(Box *box, int height)
{
    Box strip = {box->x, box->y, box->width, at_most(height, box->height)};
    box->y += strip.height;
    box->height -= strip.height;
    return strip;
}

Box take_bottom(Box *box, int height)
{
    height = at_most(height, box->height);
    box->height -= height;
    return (Box){box->x, box->y + box->height, box->width, height};
}

Box take_left(Box *box, int width)
{
    Box strip = {box->x, box->y, at_most(width, box->width), box->height};
    box->x += strip.width;
    box->width -= strip.width;
    return strip;
}

Box take_right(Box *box, int width)
{
    width = at_most(width, box->width);
    box->width -= width;
    return (Box){box->x + box->width, box->y, width, box->height};
}

Box inset(Box box, int x, int y)
{
    return (Box){box.x + x, box.y + y, box.width - 2 * x, box.height - 2 * y};
}

Box slice(Box box, int index, int count)
{
    int left = box.width * index / count, right = box.width * (index + 1) / count;
    return (Box){box.x + left, box.y, right - left, box.height};
}

bool box_holds(Box box, int x, int y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/* Two rectangles, which leave the corners off. */
void draw_box(const Canvas *canvas, Box box, Colour colour)
{
    canvas->draw->fill(canvas->display, inset(box, 1, 0), colour);
    canvas->draw->fill(canvas->display, inset(box, 0, 1), colour);
}

void draw_outline(const Canvas *canvas, Box box, Colour colour, int thickness)
{
    canvas->draw->fill(canvas->display, inset(take_top(&box, thickness), 1, 0), colour);
    canvas->draw->fill(canvas->display, inset(take_bottom(&box, thickness), 1, 0), colour);
    canvas->draw->fill(canvas->display, take_left(&box, thickness), colour);
    canvas->draw->fill(canvas->display, take_right(&box, thickness), colour);
}

/* In each row of pixels, those near the tangent are covered in proportion to their distance from it. */
void draw_curve(const Canvas *canvas, int from_x, int from_y, int to_x, int to_y, Colour colour, bool is_bold)
{
    enum { SHADES = 4 };
    double width = to_x - from_x, height = to_y - from_y, reach = is_bold ? 1.6 : 1;
    int least = from_x < to_x ? from_x : to_x, most = from_x + to_x - least;
    for (int y = from_y; y < to_y; y++) {
        double t = (y + 0.5 - from_y) / height;
        /* Half a straight line and half a smoothstep, so that lines do not bunch in the middle. */
        double centre = from_x + width * (t + t * t * (3 - 2 * t)) / 2;
        double stretch = hypot(1, width * (1 + 6 * t * (1 - t)) / 2 / height);
        int first = (int)fmax(centre - reach * stretch, least - reach),
            last = (int)fmin(centre + reach * stretch, most + reach);
        for (int x = first; x <= last; x++) {
            double cover = round(SHADES * fmin(reach - fabs(x - centre) / stretch, 1)) / SHADES;
            if (cover > 0)
                canvas->draw->blend(canvas->display, x, y, colour, cover);
        }
    }
}

__attribute__((format(printf, 4, 0))) static int draw_formatted(const Canvas *canvas, Box box, Pen pen,
                                                                const char *format, va_list arguments)
{
    char text[MAX_TEXT];
    vsnprintf(text, sizeof text, format, arguments);
    Glyph glyph = canvas->glyphs[pen.font];
    int length = (int)strlen(text), room = box.width / glyph.width;
    if (room <= 0 || box.height < glyph.height - 2)
        return 0;
    if (length > room) {
        length = room;
        text[length - 1] = '~';
    }
    int spare = box.width - length * glyph.width;
    canvas->draw->write(canvas->display, box.x + spare * (int)pen.align / 2,
                        box.y + (box.height - glyph.height) / 2, pen.font, pen.colour, text, length);
    return length * glyph.width;
}

int draw_text(const Canvas *canvas, Box box, Pen pen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int width = draw_formatted(canvas, box, pen, format, arguments);
    va_end(arguments);
    return width;
}

void draw_words(const Canvas *canvas, Box *line, Pen pen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    take_left(line, draw_formatted(canvas, *line, pen, format, arguments));
    va_end(arguments);
}

Box draw_chip(const Canvas *canvas, Box *line, const char *text, Colour ink, Colour ground)
{
    Glyph glyph = canvas->glyphs[FONT_SMALL];
    int width = ((int)strlen(text) + 1) * glyph.width + 2;
    if (width > line->width)
        return (Box){0};
    Box chip = inset(take_left(line, width), 0, (line->height - glyph.height - 2) / 2);
    take_left(line, canvas->column / 3);
    draw_box(canvas, chip, ground);
    draw_text(canvas, chip, (Pen){ink, FONT_SMALL, ALIGN_CENTRE}, "%s", text);
    return chip;
}

Box draw_panel(const Canvas *canvas, Box box, const char *title, Box *heading)
{
    draw_box(canvas, box, COLOUR_PANEL);
    box = inset(box, canvas->column, canvas->gap / 2);
    *heading = take_top(&box, canvas->row * 5 / 4);
    draw_words(canvas, heading, (Pen){COLOUR_DIM, FONT_SMALL, ALIGN_LEFT}, "%s  ", title);
    return box;
}
