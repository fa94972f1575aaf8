/* Gaussian elimination with partial pivoting, in double precision. */
#include <math.h>

#include "bench.h"

enum { SIZE = 48 };

/* The last column is the right-hand side. */
static double equations[SIZE][SIZE + 1], work[SIZE][SIZE + 1], solution[SIZE];

static void choose_pivot(double **rows, int column)
{
    int best = column;
    for (int i = column + 1; i < SIZE; i++)
        if (fabs(rows[i][column]) > fabs(rows[best][column]))
            best = i;
    double *pivot = rows[best];
    rows[best] = rows[column];
    rows[column] = pivot;
}

KERNEL void solve(void)
{
    double *rows[SIZE];
    for (int i = 0; i < SIZE; i++) {
        rows[i] = work[i];
        for (int j = 0; j <= SIZE; j++)
            work[i][j] = equations[i][j];
    }
    for (int k = 0; k < SIZE; k++) {
        choose_pivot(rows, k);
        for (int i = k + 1; i < SIZE; i++) {
            double factor = rows[i][k] / rows[k][k];
            for (int j = k + 1; j <= SIZE; j++)
                rows[i][j] -= factor * rows[k][j];
        }
    }
    for (int i = SIZE - 1; i >= 0; i--) {
        double rest = rows[i][SIZE];
        for (int j = i + 1; j < SIZE; j++)
            rest -= rows[i][j] * solution[j];
        solution[i] = rest / rows[i][i];
    }
}

int main(void)
{
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j <= SIZE; j++)
            equations[i][j] = random_weight();
    for (unsigned round = 0; round < rounds(850); round++) {
        equations[round % SIZE][random_below(SIZE)] = random_weight();
        solve();
        checksum_sample(solution, sizeof solution);
    }
    checksum_all(solution, sizeof solution);
    checksum_print();
}
