/* Finds and loads the SDL2 module when it is first needed, and turns its events into changes of the scene. */
#include "sim/viewer/viewer.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/frontend/lane_view.h"
#include "sim/frontend/output_file.h"
#include "sim/viewer/draw_scene.h"

#define MODULE "halfstep-viewer.so"
#define QUOTE(name) #name
#define NAME_OF(symbol) QUOTE(symbol)

enum { FIRST_WIDTH = 1280, FIRST_HEIGHT = 800, LEAST_WIDTH = 800, LEAST_HEIGHT = 560, MAX_ZOOM = 8 };

struct Viewer {
    Scene scene;
    Canvas canvas;
    int width, height, zoom;
    bool is_open, is_stale, has_new_stop;
    char error[PATH_MAX + 256];
};

Viewer *viewer_create(void)
{
    Viewer *viewer = calloc(1, sizeof *viewer);
    if (!viewer)
        return NULL;
    viewer->width = FIRST_WIDTH;
    viewer->height = FIRST_HEIGHT;
    viewer->scene.chosen_type = -1;
    viewer->scene.type = lane_types[0];
    return viewer;
}

void viewer_destroy(Viewer *viewer)
{
    if (viewer && viewer->canvas.display)
        viewer->canvas.draw->destroy(viewer->canvas.display);
    free(viewer);
}

const char *viewer_error(const Viewer *viewer)
{
    return viewer->error;
}

static bool fail(Viewer *viewer, const char *context, const char *cause)
{
    snprintf(viewer->error, sizeof viewer->error, "%s%s", context, cause);
    return false;
}

static bool find_module(char path[PATH_MAX])
{
    static const char *const places[] = {"", "../lib/halfstep/"};
    char *program = realpath("/proc/self/exe", NULL);
    const char *folder = program ? dirname(program) : NULL;
    bool found = false;
    for (size_t i = 0; folder && !found && i < sizeof places / sizeof *places; i++) {
        snprintf(path, PATH_MAX, "%s/%s" MODULE, folder, places[i]);
        found = access(path, F_OK) == 0;
    }
    free(program);
    return found;
}

static bool load_module(Viewer *viewer)
{
    Canvas *canvas = &viewer->canvas;
    char path[PATH_MAX];
    if (canvas->display)
        return true;
    if (!find_module(path))
        return fail(viewer,
                    "the viewer is absent: " MODULE " is neither beside halfstep nor in ../lib/halfstep; ",
                    "`make` builds it where SDL2, SDL2_ttf and SDL2_image are installed");
    void *module = dlopen(path, RTLD_NOW);
    canvas->draw = module ? dlsym(module, NAME_OF(DISPLAY_SYMBOL)) : NULL;
    if (!canvas->draw)
        return fail(viewer, "the viewer cannot be loaded: ", dlerror());
    canvas->display = canvas->draw->create();
    return canvas->display || fail(viewer, "the viewer cannot start: ", canvas->draw->error());
}

/* The text grows with the window, from 13 points at its first size. */
static int font_size(const Viewer *viewer)
{
    enum { FIRST = 13, LEAST = 11 };
    int by_width = FIRST * viewer->width / FIRST_WIDTH, by_height = FIRST * viewer->height / FIRST_HEIGHT;
    int size = by_width < by_height ? by_width : by_height;
    return (size < LEAST ? LEAST : size) + viewer->zoom;
}

static bool paint(Viewer *viewer)
{
    Canvas *canvas = &viewer->canvas;
    if (!viewer->scene.machine)
        return fail(viewer, "there is no machine to show", "");
    if (!canvas->draw->begin(canvas->display, viewer->width, viewer->height, font_size(viewer),
                             canvas->glyphs))
        return fail(viewer, "", canvas->draw->error());
    scene_settle(&viewer->scene, viewer->has_new_stop);
    viewer->has_new_stop = false;
    draw_scene(canvas, &viewer->scene, (Box){0, 0, viewer->width, viewer->height});
    return true;
}

/* The title repeats the selection, for screen readers and for a window that is covered. */
static void refresh(Viewer *viewer)
{
    const Scene *scene = &viewer->scene;
    char title[160], name[OPERAND_NAME_SIZE], value[VALUE_TEXT_SIZE];
    viewer->is_stale = false;
    if (!paint(viewer))
        return;
    scene_name_selection(scene, name);
    value_format(scene->type,
                 lane_get(scene->now.vectors, scene->type.size, scene->selected / scene->type.size), value);
    snprintf(title, sizeof title, "halfstep: step %" PRIu64 ", %s %s = %s", scene->now.steps,
             value_type_name(scene->type), name, value);
    viewer->canvas.draw->show(viewer->canvas.display, title);
}

void viewer_follow(Viewer *viewer, HalfstepMachine *machine, HalfstepSymbols *symbols)
{
    uint64_t steps = viewer->scene.now.steps;
    viewer->has_new_stop |= !viewer->scene.machine || steps != halfstep_step_count(machine);
    scene_follow(&viewer->scene, machine, symbols);
    viewer->is_stale = true;
}

bool viewer_open(Viewer *viewer)
{
    Canvas *canvas = &viewer->canvas;
    if (viewer->is_open)
        return true;
    if (!load_module(viewer) || !paint(viewer))
        return false;
    viewer->is_open =
        canvas->draw->open(canvas->display, viewer->width, viewer->height, LEAST_WIDTH, LEAST_HEIGHT);
    if (!viewer->is_open)
        return fail(viewer, "", canvas->draw->error());
    refresh(viewer);
    return true;
}

bool viewer_is_open(const Viewer *viewer)
{
    return viewer->is_open;
}

bool viewer_save(Viewer *viewer, const char *png_path)
{
    Canvas *canvas = &viewer->canvas;
    if (!load_module(viewer) || !paint(viewer))
        return false;
    size_t size;
    void *png = canvas->draw->encode(canvas->display, &size);
    if (!png)
        return fail(viewer, "", canvas->draw->error());
    OutputFile file;
    bool is_saved = output_file_save(&file, png_path, png, size);
    free(png);
    return is_saved || fail(viewer, "", file.error);
}

static void close_window(Viewer *viewer)
{
    viewer->canvas.draw->close(viewer->canvas.display);
    viewer->is_open = false;
}

static void move_selection(Scene *scene, int bytes)
{
    int place = (int)scene->selected + bytes;
    if (place >= 0 && place < 16 * scene_register_count(scene))
        scene->selected = (unsigned)place;
    scene->reveals_selection = true;
}

static const char *press(Viewer *viewer, int key)
{
    Scene *scene = &viewer->scene;
    switch (key) {
    case 's': return "stepi";
    case 'n': return "nexti";
    case 'b': return "reverse-stepi";
    case 't':
        scene->chosen_type = scene->chosen_type + 1 < LANE_TYPE_COUNT ? scene->chosen_type + 1 : -1;
        break;
    case 'x': scene->shows_hex = !scene->shows_hex; break;
    case '=':
    case '+': viewer->zoom += viewer->zoom < MAX_ZOOM; break;
    case '-': viewer->zoom -= viewer->zoom > -2; break;
    case KEY_UP: move_selection(scene, -16); break;
    case KEY_DOWN: move_selection(scene, 16); break;
    case KEY_LEFT: move_selection(scene, -(int)scene->type.size); break;
    case KEY_RIGHT: move_selection(scene, (int)scene->type.size); break;
    case 'q':
    case KEY_ESCAPE: close_window(viewer); break;
    default: break;
    }
    scene_settle(scene, false);
    return NULL;
}

static void point(Viewer *viewer, const DisplayEvent *event)
{
    const Canvas *canvas = &viewer->canvas;
    Scene *scene = &viewer->scene;
    for (int i = 0; event->kind == EVENT_CLICK && i <= LANE_TYPE_COUNT; i++)
        if (box_holds(canvas->type_tabs[i], event->x, event->y))
            scene->chosen_type = i - 1;
    if (box_holds(canvas->lanes, event->x, event->y))
        scene->selected = 16 * (scene->first_row + (event->y - canvas->lanes.y) / canvas->lane_row) +
                          16 * (event->x - canvas->lanes.x) / canvas->lanes.width;
}

const char *viewer_poll(Viewer *viewer)
{
    const char *command = NULL;
    /* A key acts on what the user sees. */
    if (viewer->is_open && viewer->is_stale)
        refresh(viewer);
    for (DisplayEvent event;
         !command && viewer->is_open && viewer->canvas.draw->next_event(viewer->canvas.display, &event);) {
        viewer->is_stale = true;
        switch (event.kind) {
        case EVENT_KEY: command = press(viewer, event.key); break;
        case EVENT_POINT:
        case EVENT_CLICK: point(viewer, &event); break;
        case EVENT_SCROLL: viewer->scene.first_row += event.y; break;
        case EVENT_RESIZE:
            viewer->width = event.x;
            viewer->height = event.y;
            break;
        case EVENT_CLOSE: close_window(viewer); break;
        }
    }
    if (viewer->is_open && viewer->is_stale && !command)
        refresh(viewer);
    return command;
}
