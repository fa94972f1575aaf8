/* Rewrites and remaps, at random, pages of code that branch and fall through into one another. */
#include <stdint.h>
#include <stdio.h>

#define SET(name, value) __asm__ volatile("msr " name ", %0; isb" : : "r"((uint64_t)(value)) : "memory")
#define ALIGNED __attribute__((aligned(4096)))

enum {
    WORDS = 1024,
    FRAMES = 6,
    PAGES = 4,
    LIVE_WORDS = 8,
    ROUNDS = 6000,
    NOP = 0xd503201f,
    RET = 0xd65f03c0
};
#define WINDOW UINT64_C(0x80000000)

static uint64_t level1[512] ALIGNED, level2[512] ALIGNED, level3[512] ALIGNED;
static uint32_t frames[FRAMES][WORDS] ALIGNED, returns[WORDS] ALIGNED;

static unsigned below(unsigned limit)
{
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return (seed >> 33) % limit;
}

/* Only the last words of a page are run. A branch goes to those of the next page. */
static uint32_t random_instruction(unsigned word)
{
    switch (below(8)) {
    case 0: return 0x14000000 | (2 * WORDS - LIVE_WORDS + below(LIVE_WORDS) - word); /* b */
    case 1: return 0xcac01c00; /* eor x0, x0, x0, ror #7 */
    case 2: return NOP;
    default: return 0x91000000 | below(4096) << 10; /* add x0, x0, #imm */
    }
}

static void rewrite(uint32_t *frame, unsigned word, uint32_t instruction)
{
    frame[word] = instruction;
    __builtin___clear_cache((char *)&frame[word], (char *)&frame[word + 1]);
}

static void map(unsigned page, const uint32_t *frame)
{
    level3[page] = (uintptr_t)frame | 0x403;
    __asm__ volatile("dsb sy; tlbi vmalle1; dsb sy; isb" : : : "memory");
}

int main(void)
{
    for (unsigned word = 0; word < WORDS; word++) {
        returns[word] = RET;
        for (unsigned frame = 0; frame < FRAMES; frame++)
            frames[frame][word] = word ? NOP : 0x14000000 | (WORDS - LIVE_WORDS);
    }
    for (unsigned page = 0; page <= PAGES; page++)
        map(page, page < PAGES ? frames[page] : returns);
    level1[1] = 0x40000401;
    level1[2] = (uintptr_t)level2 | 3;
    level2[0] = (uintptr_t)level3 | 3;
    SET("mair_el1", 0xff);
    SET("tcr_el1", 0x800019);
    SET("ttbr0_el1", level1);
    SET("sctlr_el1", 0xc50839);

    uint64_t sum = 0;
    for (unsigned round = 1; round <= ROUNDS; round++) {
        unsigned word = WORDS - 1 - below(LIVE_WORDS), choice = below(4);
        uint32_t *frame = frames[below(FRAMES)];
        if (choice == 0)
            rewrite(frame, word, random_instruction(word));
        else if (choice == 1)
            map(below(PAGES), frame);
        sum = ((uint64_t (*)(uint64_t))(WINDOW + 4 * (below(PAGES) * WORDS + word)))(sum);
        if (round % 500 == 0)
            printf("%lx\n", sum);
    }
    return 0;
}
