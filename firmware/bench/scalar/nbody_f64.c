/* A cluster of stars under gravity: double-precision multiply-add, square root and division.
 * With NANS, one position is a NaN, which soon spreads to all the others. */
#include <math.h>

#include "bench.h"

enum { BODIES = 48 };

typedef struct {
    double x, y, z;
} Vector;

static struct {
    Vector position, velocity;
    double mass;
} bodies[BODIES];

static inline void add_scaled(Vector *sum, Vector v, double scale)
{
    *sum = (Vector){sum->x + v.x * scale, sum->y + v.y * scale, sum->z + v.z * scale};
}

KERNEL void advance(double step)
{
    const double softening = 0.01;
    for (int i = 0; i < BODIES; i++)
        for (int j = i + 1; j < BODIES; j++) {
            Vector apart = bodies[j].position;
            add_scaled(&apart, bodies[i].position, -1);
            double squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + softening;
            double pull = step / (squared * sqrt(squared));
            add_scaled(&bodies[i].velocity, apart, pull * bodies[j].mass);
            add_scaled(&bodies[j].velocity, apart, -pull * bodies[i].mass);
        }
    for (int i = 0; i < BODIES; i++)
        add_scaled(&bodies[i].position, bodies[i].velocity, step);
}

static Vector random_vector(double scale)
{
    double x = random_weight(), y = random_weight(), z = random_weight();
    return (Vector){x * scale, y * scale, z * scale};
}

int main(void)
{
    for (int i = 0; i < BODIES; i++) {
        bodies[i].position = random_vector(3.1);
        bodies[i].velocity = random_vector(0.7);
        bodies[i].mass = (1.1 + random_weight()) / BODIES;
    }
#ifdef NANS
    bodies[0].position.x = NAN;
#endif
    for (unsigned round = 0; round < rounds(6500); round++)
        advance(0.003);
    checksum_all(bodies, sizeof bodies);
    checksum_print();
}
