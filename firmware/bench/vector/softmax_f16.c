/* The half-precision softmax of an attention layer.
 * With -DCAUSAL, the mask that is added to the scores is -inf for every later token. */
#include <arm_neon.h>
#include <math.h>

#include "bench.h"

enum { TOKENS = 64, SHIFTS = 8 };

static _Alignas(16) float16_t scores[TOKENS + SHIFTS][TOKENS], mask[TOKENS][TOKENS],
    attention[TOKENS][TOKENS];

/* For x <= 0, as 2^n e^t with a small t. Lanes that would underflow compute nonsense, and are then cleared.
 */
static inline float16x8_t exponential(float16x8_t x)
{
    float16x8_t bias = vdupq_n_f16(0x1.8p10f + 15); /* adding it leaves n's exponent field in the low bits */
    float16x8_t biased = vfmaq_f16(bias, x, vdupq_n_f16(1.442695f));
    float16x8_t power = vreinterpretq_f16_u16(vshlq_n_u16(vreinterpretq_u16_f16(biased), 10));
    float16x8_t t = vfmsq_f16(x, vsubq_f16(biased, bias), vdupq_n_f16(0.693147f));
    float16x8_t series = vfmaq_f16(vdupq_n_f16(0.5f), t, vdupq_n_f16(1 / 6.0f));
    series = vfmaq_f16(vdupq_n_f16(1), t, series);
    float16x8_t result = vfmaq_f16(power, vmulq_f16(t, power), series);
    return vbslq_f16(vcltq_f16(x, vdupq_n_f16(-9.7f)), vdupq_n_f16(0), result);
}

static inline void softmax_row(const float16_t *in, const float16_t *row_mask, float16_t *out)
{
    float16x8_t highest = vdupq_n_f16(-65504);
    for (int i = 0; i < TOKENS; i += 8) {
        float16x8_t masked = vfmaq_f16(vld1q_f16(row_mask + i), vld1q_f16(in + i), vdupq_n_f16(0.125f));
        highest = vmaxq_f16(highest, masked);
        vst1q_f16(out + i, masked);
    }
    highest = vdupq_n_f16(vmaxvq_f16(highest));
    float16x8_t sum = vdupq_n_f16(0);
    for (int i = 0; i < TOKENS; i += 8) {
        float16x8_t weight = exponential(vsubq_f16(vld1q_f16(out + i), highest));
        sum = vaddq_f16(sum, weight);
        vst1q_f16(out + i, weight);
    }
    for (int lanes = 8; lanes > 1; lanes /= 2)
        sum = vpaddq_f16(sum, sum);
    float16x8_t scale = vdivq_f16(vdupq_n_f16(1), sum);
    for (int i = 0; i < TOKENS; i += 8)
        vst1q_f16(out + i, vmulq_f16(vld1q_f16(out + i), scale));
}

KERNEL void softmax(const float16_t (*in)[TOKENS])
{
    for (int row = 0; row < TOKENS; row++)
        softmax_row(in[row], mask[row], attention[row]);
}

int main(void)
{
    for (size_t row = 0; row < COUNT(scores); row++)
        for (int i = 0; i < TOKENS; i++)
            scores[row][i] = 32 * random_weight();
#ifdef CAUSAL
    for (int row = 0; row < TOKENS; row++)
        for (int i = row + 1; i < TOKENS; i++)
            mask[row][i] = -INFINITY;
#endif
    for (unsigned round = 0; round < rounds(1200); round++) {
        softmax(scores + round % SHIFTS);
        checksum_sample(attention, sizeof attention);
    }
    checksum_all(attention, sizeof attention);
    checksum_print();
}
