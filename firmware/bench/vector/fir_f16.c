/* A 32-tap half-precision low-pass filter with gain, and a limiter made of VMIN and VMAX.
 * With -DNANS, one sample in a hundred is missing, and a NaN stands for it. */
#include <arm_neon.h>
#include <math.h>

#include "bench.h"

enum { SAMPLES = 4096, TAPS = 32, SHIFTS = 64 };

static _Alignas(16) float16_t input[SAMPLES + TAPS + SHIFTS], output[SAMPLES], taps[TAPS];

KERNEL void filter(const float16_t *in, float16_t limit)
{
    float16x8_t highest = vdupq_n_f16(limit), lowest = vnegq_f16(highest);
    for (int i = 0; i < SAMPLES; i += 16) {
        float16x8_t first = vdupq_n_f16(0), second = first;
#pragma GCC unroll 4
        for (int t = 0; t < TAPS; t++) {
            float16x8_t tap = vld1q_dup_f16(&taps[t]);
            first = vfmaq_f16(first, vld1q_f16(in + i + t), tap);
            second = vfmaq_f16(second, vld1q_f16(in + i + t + 8), tap);
        }
        vst1q_f16(output + i, vminq_f16(vmaxq_f16(first, lowest), highest));
        vst1q_f16(output + i + 8, vminq_f16(vmaxq_f16(second, lowest), highest));
    }
}

int main(void)
{
    for (size_t i = 0; i < COUNT(input); i++)
        input[i] = next_audio_sample();
#ifdef NANS
    for (int i = 0; i < SAMPLES / 100; i++)
        input[random_below(SAMPLES)] = NAN;
#endif
    for (int t = 0; t < TAPS; t++)
        taps[t] = (t + 1) * (TAPS - t) / 3300.0f; /* a parabolic window with a gain of 1.8 */
    for (unsigned round = 0; round < rounds(480); round++) {
        filter(input + round % SHIFTS, 0.8f);
        checksum_sample(output, sizeof output);
    }
    checksum_all(output, sizeof output);
    checksum_print();
}
