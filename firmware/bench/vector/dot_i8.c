/* A quantised fully connected layer: SDOT, then requantisation to int8 with saturation. */
#include <arm_neon.h>

#include "bench.h"

enum { INPUTS = 256, OUTPUTS = 64, BATCH = 16, MULTIPLIER = 0x5a3c1e00, SHIFT = 8 };

static _Alignas(16) int8_t weights[OUTPUTS][INPUTS], inputs[BATCH][INPUTS], outputs[BATCH][OUTPUTS];

static inline int16x4_t four_neurons(const int8_t *input, const int8_t (*rows)[INPUTS])
{
    int32x4_t sum[4] = {0};
    for (int i = 0; i < INPUTS; i += 16) {
        int8x16_t x = vld1q_s8(input + i);
#pragma GCC unroll 4
        for (int row = 0; row < 4; row++)
            sum[row] = vdotq_s32(sum[row], x, vld1q_s8(&rows[row][i]));
    }
    int32x4_t totals = vpaddq_s32(vpaddq_s32(sum[0], sum[1]), vpaddq_s32(sum[2], sum[3]));
    return vqmovn_s32(vrshrq_n_s32(vqrdmulhq_n_s32(totals, MULTIPLIER), SHIFT));
}

KERNEL void layer(void)
{
    for (int item = 0; item < BATCH; item++)
        for (int out = 0; out < OUTPUTS; out += 8) {
            int16x4_t low = four_neurons(inputs[item], weights + out);
            int16x4_t high = four_neurons(inputs[item], weights + out + 4);
            vst1_s8(&outputs[item][out], vqmovn_s16(vcombine_s16(low, high)));
        }
}

static void fill(int8_t *row)
{
    for (int i = 0; i < INPUTS; i++)
        row[i] = 127 * random_weight();
}

int main(void)
{
    for (int out = 0; out < OUTPUTS; out++)
        fill(weights[out]);
    for (int item = 0; item < BATCH; item++)
        fill(inputs[item]);
    for (unsigned round = 0; round < rounds(4600); round++) {
        inputs[round % BATCH][random_below(INPUTS)] = random_bits();
        layer();
        checksum_sample(outputs, sizeof outputs);
    }
    checksum_all(outputs, sizeof outputs);
    checksum_print();
}
