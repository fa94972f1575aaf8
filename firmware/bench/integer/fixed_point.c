/* Q15 audio: a 32-tap FIR filter, then a biquad, with rounding and saturation.
 * With -DDSP, it uses AArch32's instructions for pairs of halfwords and for saturation. */
#include "bench.h"

enum { SAMPLES = 1024, TAPS = 32, SHIFTS = 64 };

static _Alignas(4) int16_t input[SAMPLES + TAPS + SHIFTS], taps[TAPS], smoothed[SAMPLES], output[SAMPLES];

#ifdef DSP
#include <arm_acle.h>

typedef int16x2_t __attribute__((may_alias, aligned(2))) Pair;

static inline int16_t saturate(int32_t value)
{
    return __ssat(value, 16);
}

static inline int32_t dot_product(const int16_t *in)
{
    int32_t sum = 0;
#pragma GCC unroll 4
    for (int t = 0; t < TAPS; t += 2)
        sum = __smlad(*(const Pair *)&in[t], *(const Pair *)&taps[t], sum);
    return __qadd(sum, 1 << 14);
}
#else
static inline int16_t saturate(int32_t value)
{
    return (int16_t)(value > INT16_MAX ? INT16_MAX : value < INT16_MIN ? INT16_MIN : value);
}

static inline int32_t dot_product(const int16_t *in)
{
    int32_t sum = 1 << 14;
    for (int t = 0; t < TAPS; t++)
        sum += in[t] * taps[t];
    return sum;
}
#endif

KERNEL void fir(const int16_t *in, int16_t *out)
{
    for (int i = 0; i < SAMPLES; i++)
        out[i] = saturate(dot_product(in + i) >> 15);
}

KERNEL void biquad(const int16_t *in, int16_t *out, const int16_t *q14)
{
    int16_t x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int i = 0; i < SAMPLES; i++) {
        int64_t sum = (int64_t)q14[0] * in[i] + (int64_t)q14[1] * x1 + (int64_t)q14[2] * x2 +
                      (int64_t)q14[3] * y1 + (int64_t)q14[4] * y2;
        x2 = x1;
        x1 = in[i];
        y2 = y1;
        y1 = out[i] = saturate((int32_t)((sum + (1 << 13)) >> 14));
    }
}

int main(void)
{
    static const int16_t peaking[] = {17480, -29360, 13050, 29360, -14146};
    for (size_t i = 0; i < COUNT(input); i++)
        input[i] = (int16_t)(24000 * next_audio_sample());
    for (int t = 0; t < TAPS; t++)
        taps[t] = (int16_t)(9 * (t + 1) * (TAPS - t)); /* a parabolic window with a gain of 1.6 */
    for (unsigned round = 0; round < rounds(ROUNDS); round++) {
        fir(input + round % SHIFTS, smoothed);
        biquad(smoothed, output, peaking);
        checksum_sample(output, sizeof output);
    }
    checksum_all(output, sizeof output);
    checksum_print();
}
