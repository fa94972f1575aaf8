/* A process at EL0 fills a heap and frees it. Its first touch of each page faults, and EL1 maps a zeroed one.
 */
#include <stdlib.h>

#include "bench.h"
#include "el0.h"
#include "mmu_on.h"

enum { CALL_FREE_HEAP, CALL_EXIT };
enum { HEAP_PAGES = 128, RECORD_WORDS = 16, ESR_CLASS_SVC = 0x15 };
#define HEAP (FREE_ADDRESSES + PAGE)

static _Alignas(PAGE) char frames[HEAP_PAGES + 37][PAGE]; /* more than the heap, so a page's frame varies */

static void *zeroed_frame(void)
{
    static unsigned next;
    char *frame = frames[next++ % COUNT(frames)];
    uint64_t block_id;
    __asm__("mrs %0, dczid_el0" : "=r"(block_id));
    for (unsigned offset = 0; offset < PAGE; offset += 4 << (block_id & 15))
        __asm__ volatile("dc zva, %0" : : "r"(frame + offset) : "memory");
    return frame;
}

static void free_heap(void)
{
    for (uintptr_t page = 0; page < HEAP_PAGES; page++)
        *page_descriptor(&first_address_space, HEAP + page * PAGE) = 0;
    __asm__ volatile("dsb ishst; tlbi aside1is, xzr; dsb ish; isb" : : : "memory");
}

void handle_exception(uintptr_t *registers)
{
    uint64_t syndrome, address;
    __asm__ volatile("mrs %0, esr_el1" : "=r"(syndrome));
    if (syndrome >> 26 != ESR_CLASS_SVC) {
        __asm__ volatile("mrs %0, far_el1" : "=r"(address));
        map_page(&first_address_space, address, zeroed_frame(), USER_PAGE);
        checksum_word(address);
    } else if (registers[0] == CALL_FREE_HEAP) {
        free_heap();
    } else {
        checksum_word(registers[1]);
        checksum_print();
        exit(0);
    }
}

static void process(void)
{
    uint32_t *heap = (uint32_t *)HEAP, state = 1;
    for (unsigned round = 0; round < rounds(2000); round++) {
        for (size_t i = 0; i < HEAP_PAGES * (PAGE / sizeof *heap); i += RECORD_WORDS) {
            state = state * 1664525 + 1013904223 + heap[i];
            heap[i] = state;
        }
        system_call(CALL_FREE_HEAP, 0, 0);
    }
    system_call(CALL_EXIT, state, 0);
}

int main(void)
{
    static _Alignas(PAGE) char stack[PAGE];
    map_page(&first_address_space, FREE_ADDRESSES, stack, USER_PAGE);
    run_at_el0(process, FREE_ADDRESSES + PAGE);
}
