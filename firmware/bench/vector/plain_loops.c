/* The simplest integer loops, left to the compiler's vectoriser: add, exclusive OR and maximum. */
#include "bench.h"

enum { BYTES = 4096 };

static _Alignas(16) uint32_t totals[BYTES / 4], counts[BYTES / 4];
static _Alignas(16) uint8_t parity[BYTES], peaks[BYTES];

KERNEL void accumulate(uint32_t *restrict sums, const uint32_t *restrict in, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += in[i];
}

KERNEL void add_parity(uint8_t *restrict out, const uint8_t *restrict in, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] ^= in[i];
}

KERNEL void brighter(uint8_t *restrict out, const uint8_t *restrict a, const uint8_t *restrict b,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = a[i] > b[i] ? a[i] : b[i];
}

int main(void)
{
    for (size_t i = 0; i < COUNT(counts); i++)
        counts[i] = random_bits();
    for (unsigned round = 0; round < rounds(90000); round++) {
        accumulate(totals, counts, COUNT(totals));
        add_parity(parity, (const uint8_t *)totals, BYTES);
        brighter(peaks, parity, (const uint8_t *)totals, BYTES);
        checksum_sample(peaks, sizeof peaks);
    }
    checksum_all(peaks, sizeof peaks);
    checksum_print();
}
