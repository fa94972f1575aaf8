/* Single-precision matrix product: plain C, left to the compiler's vectoriser.
 * With EXACT, the matrices hold small integers, so nothing ever raises Inexact. */
#include "bench.h"

enum { SIZE = 64, STRIP = 16, SHIFTS = 8 };

static _Alignas(16) float left[SIZE + SHIFTS][SIZE], right[SIZE][SIZE], product[SIZE][SIZE];

KERNEL void gemm(const float (*restrict a)[SIZE], const float (*restrict b)[SIZE], float (*restrict c)[SIZE])
{
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j += STRIP) {
            float sum[STRIP] = {0};
            for (int k = 0; k < SIZE; k++)
#pragma GCC unroll 4
                for (int lane = 0; lane < STRIP; lane++)
                    sum[lane] += a[i][k] * b[k][j + lane];
            for (int lane = 0; lane < STRIP; lane++)
                c[i][j + lane] = sum[lane];
        }
}

static void fill(float (*matrix)[SIZE], int rows)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < SIZE; j++)
#ifdef EXACT
            matrix[i][j] = (int)random_below(17) - 8;
#else
            matrix[i][j] = 1.7f * random_weight();
#endif
}

int main(void)
{
    fill(left, COUNT(left));
    fill(right, COUNT(right));
    for (unsigned round = 0; round < rounds(ROUNDS); round++) {
        gemm(left + round % SHIFTS, right, product);
        checksum_sample(product, sizeof product);
    }
    checksum_all(product, sizeof product);
    checksum_print();
}
