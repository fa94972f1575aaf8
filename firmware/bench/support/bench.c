#include "bench.h"

#include <inttypes.h>
#include <stdio.h>

typedef uint32_t __attribute__((may_alias)) Word;

static uint32_t checksum = 0x811c9dc5;

uint32_t random_bits(void)
{
    static uint32_t state = 0x2545f491;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

uint32_t random_below(uint32_t limit)
{
    return (uint64_t)random_bits() * limit >> 32;
}

float random_weight(void)
{
    uint32_t bits = random_bits();
    return ((int32_t)(bits >> 16) - (int32_t)(bits & 0xffff)) * 0x1p-16f;
}

float next_audio_sample(void)
{
    /* Each tone is a resonator: s[n] = 2 cos(w) s[n-1] - s[n-2]. */
    static float low[2] = {0.03f, 0}, high[2] = {0.17f, 0};
    float next_low = 1.9967f * low[0] - low[1], next_high = 1.5321f * high[0] - high[1];
    low[1] = low[0];
    low[0] = next_low;
    high[1] = high[0];
    high[0] = next_high;
    return next_low + next_high + 0.2f * random_weight();
}

uint8_t photo_pixel(unsigned x, unsigned y)
{
    uint32_t noise = random_bits();
    if (noise >> 26 == 0)
        return noise & 1 ? 255 : 0;
    return 16 + (x + 2 * y) % 128 + ((x ^ y) & 16) * 5 + noise % 16;
}

void checksum_word(uint32_t word)
{
    checksum = (checksum ^ word) * 0x9e3779b1;
    checksum ^= checksum >> 15;
}

void checksum_all(const void *data, size_t size)
{
    const Word *words = data;
    for (size_t i = 0; i < size / sizeof(Word); i++)
        checksum_word(words[i]);
}

void checksum_sample(const void *data, size_t size)
{
    const Word *words = data;
    checksum_word(words[random_below(size / sizeof(Word))]);
}

void checksum_print(void)
{
    printf("checksum %08" PRIx32 "\n", checksum);
}
