/* Adds the running sum of one buffer to another, which is mapped exactly 4 GiB higher. */
#include "bench.h"
#include "mmu_on.h"

enum { PAGES = 4, WORDS = PAGES * (PAGE / 4) };
#define HIGHER (FREE_ADDRESSES + (1ul << 32))

static _Alignas(PAGE) uint32_t frames[2][PAGES][PAGE / 4];

KERNEL void running_sum(const uint32_t *in, uint32_t *out)
{
    uint32_t sum = 0;
    for (int i = 0; i < WORDS; i++)
        out[i] += sum += in[i];
}

int main(void)
{
    for (uintptr_t page = 0; page < PAGES; page++) {
        map_page(&first_address_space, FREE_ADDRESSES + page * PAGE, frames[0][page], KERNEL_PAGE);
        map_page(&first_address_space, HIGHER + page * PAGE, frames[1][page], KERNEL_PAGE);
    }
    uint32_t *in = (uint32_t *)FREE_ADDRESSES, *out = (uint32_t *)HIGHER;
    for (unsigned round = 0; round < rounds(6000); round++) {
        in[random_below(WORDS)] = random_bits();
        running_sum(in, out);
        checksum_sample(out, sizeof frames[1]);
    }
    checksum_all(frames, sizeof frames);
    checksum_print();
}
