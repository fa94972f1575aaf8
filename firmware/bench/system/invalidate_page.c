/* Maps one frame after another into a window, with a TLBI by address for each, while 500 pages of code are in
 * use. An operating system does this to reach memory that it does not keep mapped. */
#include "bench.h"
#include "mmu_on.h"

enum { FRAMES = 64, CODE_PAGES = 500, WORDS_READ = 32 };

typedef uint32_t Function(uint32_t value);

/* One small function on each page. */
extern const char code_pages[CODE_PAGES][PAGE];
__asm__(".pushsection .text.pages, \"ax\"\n"
        ".balign 4096\n"
        "code_pages:\n"
        ".rept 500\n"
        "add w0, w0, #(. - code_pages) / 4096\n"
        "eor w0, w0, w0, ror #7\n"
        "ret\n"
        ".skip 4096 - 12\n"
        ".endr\n"
        ".popsection");

static _Alignas(PAGE) uint32_t frames[FRAMES][PAGE / 4];

KERNEL uint32_t visit(const void *frame, uint32_t value)
{
    uint32_t *window = (uint32_t *)FREE_ADDRESSES;
    map_page(&first_address_space, FREE_ADDRESSES, frame, KERNEL_PAGE);
    for (int i = 0; i < WORDS_READ; i++)
        value += window[i];
    window[value % WORDS_READ] = value;
    *page_descriptor(&first_address_space, FREE_ADDRESSES) = 0;
    __asm__ volatile("dsb ishst; tlbi vaae1is, %0; dsb ish; isb" : : "r"(FREE_ADDRESSES / PAGE) : "memory");
    return value;
}

int main(void)
{
    for (unsigned round = 0; round < rounds(1600); round++) {
        uint32_t value = random_bits();
        for (int page = 0; page < CODE_PAGES; page++)
            value = visit(frames[value % FRAMES], ((Function *)code_pages[page])(value));
        checksum_word(value);
    }
    checksum_all(frames, sizeof frames);
    checksum_print();
}
