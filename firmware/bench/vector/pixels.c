/* The pixel format conversions of a camera pipeline: LD2, LD3, LD4 and the matching stores. */
#include <arm_neon.h>

#include "bench.h"

enum { WIDTH = 128, HEIGHT = 16, PIXELS = WIDTH * HEIGHT, SHIFTS = 4 };

static _Alignas(16) uint8_t camera[3 * (PIXELS + SHIFTS * WIDTH)];
static _Alignas(16) uint8_t bgra[4 * PIXELS], planes[3][PIXELS], pairs[2 * PIXELS], rgb[3 * PIXELS];

KERNEL void rgb_to_bgra(const uint8_t *in, uint8_t *out)
{
    for (int i = 0; i < PIXELS; i += 16) {
        uint8x16x3_t pixel = vld3q_u8(in + 3 * i);
        vst4q_u8(out + 4 * i, ((uint8x16x4_t){{pixel.val[2], pixel.val[1], pixel.val[0], vdupq_n_u8(255)}}));
    }
}

KERNEL void bgra_to_planes(const uint8_t *in, uint8_t *red, uint8_t *green, uint8_t *blue)
{
    for (int i = 0; i < PIXELS; i += 16) {
        uint8x16x4_t pixel = vld4q_u8(in + 4 * i);
        vst1q_u8(blue + i, pixel.val[0]);
        vst1q_u8(green + i, pixel.val[1]);
        vst1q_u8(red + i, pixel.val[2]);
    }
}

/* The layout of the chroma in an NV12 frame. */
KERNEL void planes_to_pairs(const uint8_t *first, const uint8_t *second, uint8_t *out)
{
    for (int i = 0; i < PIXELS; i += 16)
        vst2q_u8(out + 2 * i, ((uint8x16x2_t){{vld1q_u8(first + i), vld1q_u8(second + i)}}));
}

KERNEL void plane_and_pairs_to_rgb(const uint8_t *green, const uint8_t *red_blue, uint8_t *out)
{
    for (int i = 0; i < PIXELS; i += 16) {
        uint8x16x2_t pair = vld2q_u8(red_blue + 2 * i);
        vst3q_u8(out + 3 * i, ((uint8x16x3_t){{pair.val[0], vld1q_u8(green + i), pair.val[1]}}));
    }
}

int main(void)
{
    for (size_t i = 0; i < sizeof camera; i++)
        camera[i] = photo_pixel(i % (3 * WIDTH), i / (3 * WIDTH));
    for (unsigned round = 0; round < rounds(44000); round++) {
        rgb_to_bgra(camera + round % SHIFTS * 3 * WIDTH, bgra);
        bgra_to_planes(bgra, planes[0], planes[1], planes[2]);
        planes_to_pairs(planes[0], planes[2], pairs);
        plane_and_pairs_to_rgb(planes[1], pairs, rgb);
        checksum_sample(rgb, sizeof rgb);
    }
    checksum_all(bgra, sizeof bgra);
    checksum_all(rgb, sizeof rgb);
    checksum_print();
}
