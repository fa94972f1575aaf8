/* Tasks take short turns. Each has an ASID, and its own data at the same addresses as the others'. */
#include "bench.h"
#include "mmu_on.h"

enum { TASKS = 8, TASK_PAGES = 16, TASK_WORDS = TASK_PAGES * (PAGE / 4), UPDATES = 200 };

static _Alignas(PAGE) uint32_t frames[TASKS][TASK_PAGES][PAGE / 4];

KERNEL uint32_t take_turn(uint32_t *counters, uint32_t state)
{
    for (int i = 0; i < UPDATES; i++) {
        state = state * 1664525 + 1013904223;
        state += ++counters[(state >> 12) % TASK_WORDS];
    }
    return state;
}

int main(void)
{
    Table *spaces[TASKS];
    for (int task = 0; task < TASKS; task++) {
        spaces[task] = new_address_space();
        for (uintptr_t page = 0; page < TASK_PAGES; page++)
            map_page(spaces[task], FREE_ADDRESSES + page * PAGE, frames[task][page],
                     KERNEL_PAGE | NOT_GLOBAL);
    }
    for (unsigned round = 0; round < rounds(12000); round++)
        for (int task = 0; task < TASKS; task++) {
            switch_address_space(spaces[task], 1 + task);
            checksum_word(take_turn((uint32_t *)FREE_ADDRESSES, random_bits()));
        }
    checksum_all(frames, sizeof frames);
    checksum_print();
}
