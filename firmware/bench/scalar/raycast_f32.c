/* Shaded spheres by ray casting: single-precision arithmetic mixed with comparisons and conversions. */
#include <math.h>

#include "bench.h"

enum { SIZE = 32, SPHERES = 12 };

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    Vector centre;
    float radius;
} Sphere;

static Sphere spheres[SPHERES];
static _Alignas(4) uint8_t picture[SIZE][SIZE];

static inline float dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector minus(Vector a, Vector b)
{
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vector times(Vector v, float scale)
{
    return (Vector){v.x * scale, v.y * scale, v.z * scale};
}

static inline Vector unit(Vector v)
{
    return times(v, 1 / sqrtf(dot(v, v)));
}

static const Sphere *first_hit(Vector origin, Vector direction, float *distance)
{
    const Sphere *nearest = NULL;
    *distance = INFINITY;
    for (const Sphere *sphere = spheres; sphere < spheres + SPHERES; sphere++) {
        Vector to_centre = minus(sphere->centre, origin);
        float along = dot(to_centre, direction);
        float inside = along * along - dot(to_centre, to_centre) + sphere->radius * sphere->radius;
        if (inside < 0)
            continue;
        float entry = along - sqrtf(inside);
        if (entry > 0.001f && entry < *distance) {
            *distance = entry;
            nearest = sphere;
        }
    }
    return nearest;
}

static float brightness(Vector direction, Vector light)
{
    float distance;
    const Sphere *sphere = first_hit((Vector){0, 0, 0}, direction, &distance);
    if (!sphere)
        return 0.3f + 0.2f * direction.y;
    Vector point = times(direction, distance), to_light = unit(minus(light, point));
    float facing = dot(unit(minus(point, sphere->centre)), to_light);
    return facing <= 0 || first_hit(point, to_light, &distance) ? 0.1f : 0.1f + 0.85f * facing;
}

KERNEL void render(Vector light)
{
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            picture[y][x] = 255 * brightness(unit((Vector){x - 15.5f, y - 15.5f, SIZE}), light);
}

int main(void)
{
    for (int i = 0; i < SPHERES; i++) {
        float x = 4 * random_weight(), y = 4 * random_weight(), z = 7 + 2 * random_weight();
        spheres[i] = (Sphere){{x, y, z}, 0.9f + 0.5f * random_weight()};
    }
    for (unsigned round = 0; round < rounds(380); round++) {
        render((Vector){9 * random_weight(), 6, -1});
        checksum_sample(picture, sizeof picture);
    }
    checksum_all(picture, sizeof picture);
    checksum_print();
}
