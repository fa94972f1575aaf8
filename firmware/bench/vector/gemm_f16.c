/* Half-precision matrix product, in 8x16 register tiles of FMLA.
 * With -DRELU, the activations are what a ReLU layer leaves: more than half are zero. With -DNANS, each row
 * of them has a NaN. A large GAIN makes the sums overflow, and a small one makes the weights and sums
 * subnormal. */
#include <arm_neon.h>
#include <math.h>

#include "bench.h"

#ifndef GAIN
#define GAIN 0.25f
#endif

enum { M = 64, N = 64, K = 64, TILE_ROWS = 8, TILE_COLUMNS = 16, SHIFTS = 8 };

/* Activations are stored transposed, as a packing routine leaves them. Each round starts on another row. */
static _Alignas(16) float16_t activations[K + SHIFTS][M], weights[K][N], product[M][N];

static inline void multiply_tile(const float16_t (*a)[M], int row, int column)
{
    float16x8_t sum[TILE_ROWS][2] = {0};
    for (int k = 0; k < K; k++) {
        float16x8_t inputs = vld1q_f16(&a[k][row]);
        float16x8_t left = vld1q_f16(&weights[k][column]), right = vld1q_f16(&weights[k][column + 8]);
#define ACCUMULATE(i)                                        \
    sum[i][0] = vfmaq_laneq_f16(sum[i][0], left, inputs, i); \
    sum[i][1] = vfmaq_laneq_f16(sum[i][1], right, inputs, i)
        ACCUMULATE(0);
        ACCUMULATE(1);
        ACCUMULATE(2);
        ACCUMULATE(3);
        ACCUMULATE(4);
        ACCUMULATE(5);
        ACCUMULATE(6);
        ACCUMULATE(7);
    }
#pragma GCC unroll 8
    for (int i = 0; i < TILE_ROWS; i++) {
        vst1q_f16(&product[row + i][column], sum[i][0]);
        vst1q_f16(&product[row + i][column + 8], sum[i][1]);
    }
}

KERNEL void gemm(const float16_t (*a)[M])
{
    for (int row = 0; row < M; row += TILE_ROWS)
        for (int column = 0; column < N; column += TILE_COLUMNS)
            multiply_tile(a, row, column);
}

static float activation(void)
{
    float value = 4 * random_weight();
#ifdef RELU
    return value > 0.5f ? value - 0.5f : 0;
#else
    return value;
#endif
}

int main(void)
{
    for (int k = 0; k < K + SHIFTS; k++)
        for (int i = 0; i < M; i++)
            activations[k][i] = activation();
    for (int k = 0; k < K; k++)
        for (int j = 0; j < N; j++)
            weights[k][j] = GAIN * random_weight();
#ifdef NANS
    for (int i = 0; i < M; i++)
        activations[SHIFTS + random_below(K - SHIFTS)][i] = i % 2 ? NAN : -NAN;
#endif
    for (unsigned round = 0; round < rounds(190); round++) {
        gemm(activations + round % SHIFTS);
        checksum_sample(product, sizeof product);
    }
    checksum_all(product, sizeof product);
    checksum_print();
}
