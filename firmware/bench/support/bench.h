/* What the benchmark kernels share: how long to run, seeded data, and a checksum of the results. */
#ifndef BENCH_H
#define BENCH_H

#include <stddef.h>
#include <stdint.h>

/* The share of the full run to do. With 0, a kernel does two rounds, which is enough for a test. */
#ifndef WORK_PERCENT
#define WORK_PERCENT 100
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Keeps a kernel out of main, so that it has a name in profiles and each round really runs. */
#define KERNEL static __attribute__((noipa))

/* A source whose builds differ much in speed passes ROUNDS, which the catalogue defines. */
static inline unsigned rounds(unsigned in_full_run)
{
    return 2 + (uint64_t)in_full_run * WORK_PERCENT / 100;
}

uint32_t random_bits(void);
uint32_t random_below(uint32_t limit);

/* In (-1, 1) and densest around zero, like the weights of a trained network. */
float random_weight(void);

/* The next sample of two tones and some noise, in about (-1, 1). */
float next_audio_sample(void);

/* A smooth gradient with edges, grain and a few stuck pixels. */
uint8_t photo_pixel(unsigned x, unsigned y);

void checksum_word(uint32_t word);

/* Adds every word of a word-aligned array. */
void checksum_all(const void *data, size_t size);

/* Adds one word, chosen at random: enough to tie each round to the result, at no cost worth measuring. */
void checksum_sample(const void *data, size_t size);

void checksum_print(void);

#endif
