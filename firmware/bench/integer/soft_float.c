/* Integrates the Lorenz equations in a format that the processor lacks, so the compiler's library does the
 * arithmetic: quadruple precision in A64, and double precision in a T32 build for a single-precision FPU. */
#include "bench.h"

typedef struct {
    long double x, y, z;
} Point;

KERNEL void advance(Point *point, long double step)
{
    for (int i = 0; i < 100; i++) {
        Point p = *point;
        long double damped = p.z > 30 ? step / (1 + p.z / 100) : step;
        point->x += damped * 10 * (p.y - p.x);
        point->y += damped * (p.x * (28 - p.z) - p.y);
        point->z += damped * (p.x * p.y - 8.0L / 3 * p.z);
    }
}

int main(void)
{
    Point point = {1, 1, 1};
    for (unsigned round = 0; round < rounds(ROUNDS); round++) {
        advance(&point, 0.005L);
        checksum_all(&point, sizeof point);
    }
    checksum_print();
}
