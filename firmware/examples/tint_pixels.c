/* Half-precision RGBA pixels, split into channels by LD4, scaled and clamped, and woven together by ST4. Some
 * of them are too bright, too dark or not numbers at all, which gives the viewer something to show. */
#include <arm_neon.h>
#include <stdio.h>

enum { PIXELS = 16, CHANNELS = 4, LANES = 8 };

#define INF __builtin_inff()
#define NOT_A_NUMBER __builtin_nanf("")

float16_t image[PIXELS][CHANNELS] = {
    {0.9, 0.2, 0.1, 1},   {12.5, 3.1, -0.4, 1}, {640, 96, -7.5, 0.5},       {INF, 2048, -80, 0.5},
    {0.05, 3e-5, 0, 0.1}, {-1.5, 0.7, 33, 1},   {4, NOT_A_NUMBER, 0.6, 0},  {60000, 0.01, -512, 0.8},
    {0.3, 18, -0.2, 1},   {2.5, 0.04, -6, 1},   {75, 2e-6, -48, 0.7},       {900, 1.25, -INF, 0.4},
    {INF, 320, 0, 0.2},   {-0.6, 7, 0.9, 1},    {NOT_A_NUMBER, 0.5, 24, 0}, {-30, 0.08, 410, 0.9},
};

__attribute__((noipa, optimize("O2"))) void tint(float16_t *pixels, int count, float16x8_t gain,
                                                 float16x8_t bias)
{
    for (; count > 0; count -= LANES, pixels += LANES * CHANNELS) {
        float16x8x4_t channels = vld4q_f16(pixels);
        channels.val[0] = vfmaq_f16(bias, channels.val[0], gain);
        channels.val[1] = vmulq_f16(channels.val[1], channels.val[3]);
        channels.val[2] = vmaxnmq_f16(channels.val[2], bias);
        vst4q_f16(pixels, channels);
    }
}

int main(void)
{
    tint(image[0], PIXELS, vdupq_n_f16(1.7), vdupq_n_f16(-0.125));
    for (int i = 0; i < PIXELS; i++)
        printf("%g %g %g %g\n", image[i][0], image[i][1], image[i][2], image[i][3]);
    return 0;
}
