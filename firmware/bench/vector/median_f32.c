/* A 3x3 median filter over a single-precision image, as a network of VMIN.F32 and VMAX.F32.
 * With -DNANS, one pixel in thirty is missing, and a NaN stands for it. */
#include <arm_neon.h>
#include <math.h>

#include "bench.h"

enum { WIDTH = 96, HEIGHT = 48, STRIDE = WIDTH + 4, SHIFTS = 8 };

static _Alignas(16) float image[HEIGHT + 2 + SHIFTS][STRIDE], filtered[HEIGHT][WIDTH];

typedef struct {
    float32x4_t low, middle, high;
} Sorted;

static inline float32x4_t median_of_three(float32x4_t a, float32x4_t b, float32x4_t c)
{
    return vmaxq_f32(vminq_f32(a, b), vminq_f32(vmaxq_f32(a, b), c));
}

static inline Sorted sort_neighbours(const float *row)
{
    float32x4_t a = vld1q_f32(row), b = vld1q_f32(row + 1), c = vld1q_f32(row + 2);
    return (Sorted){vminq_f32(vminq_f32(a, b), c), median_of_three(a, b, c), vmaxq_f32(vmaxq_f32(a, b), c)};
}

KERNEL void median_filter(const float (*in)[STRIDE])
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x += 4) {
            Sorted above = sort_neighbours(&in[y][x]);
            Sorted here = sort_neighbours(&in[y + 1][x]);
            Sorted below = sort_neighbours(&in[y + 2][x]);
            float32x4_t low = vmaxq_f32(vmaxq_f32(above.low, here.low), below.low);
            float32x4_t middle = median_of_three(above.middle, here.middle, below.middle);
            float32x4_t high = vminq_f32(vminq_f32(above.high, here.high), below.high);
            vst1q_f32(&filtered[y][x], median_of_three(low, middle, high));
        }
}

int main(void)
{
    for (size_t y = 0; y < COUNT(image); y++)
        for (int x = 0; x < STRIDE; x++)
            image[y][x] = photo_pixel(x, y) * (1 / 255.0f);
#ifdef NANS
    for (int i = 0; i < WIDTH * HEIGHT / 30; i++)
        image[random_below(COUNT(image))][random_below(STRIDE)] = NAN;
#endif
    for (unsigned round = 0; round < rounds(400); round++) {
        median_filter(image + round % SHIFTS);
        checksum_sample(filtered, sizeof filtered);
    }
    checksum_all(filtered, sizeof filtered);
    checksum_print();
}
