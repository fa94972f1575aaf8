/* The power spectrum of a sound, by a radix-2 FFT in single precision. */
#include "bench.h"

enum { ORDER = 10, POINTS = 1 << ORDER, SHIFTS = 512 };

typedef struct {
    float re, im;
} Complex;

static float sound[POINTS + SHIFTS], power[POINTS / 2];
static Complex twiddles[POINTS / 2], points[POINTS];
static uint16_t bit_reversed[POINTS];

static inline Complex multiply(Complex a, Complex b)
{
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

KERNEL void spectrum(const float *samples)
{
    for (int i = 0; i < POINTS; i++)
        points[bit_reversed[i]] = (Complex){samples[i], 0};
    for (int half = 1, stride = POINTS / 2; half < POINTS; half *= 2, stride /= 2)
        for (Complex *group = points; group < points + POINTS; group += 2 * half)
            for (int i = 0; i < half; i++) {
                Complex even = group[i], odd = multiply(group[i + half], twiddles[i * stride]);
                group[i] = (Complex){even.re + odd.re, even.im + odd.im};
                group[i + half] = (Complex){even.re - odd.re, even.im - odd.im};
            }
    for (int i = 0; i < POINTS / 2; i++)
        power[i] = points[i].re * points[i].re + points[i].im * points[i].im;
}

int main(void)
{
    const Complex one_step = {0.99998117528f, -0.00613588465f}; /* exp(-2 pi i / POINTS) */
    twiddles[0] = (Complex){1, 0};
    for (int i = 1; i < POINTS / 2; i++)
        twiddles[i] = multiply(twiddles[i - 1], one_step);
    for (int i = 1; i < POINTS; i++)
        bit_reversed[i] = bit_reversed[i / 2] / 2 | (i & 1) << (ORDER - 1);
    for (size_t i = 0; i < COUNT(sound); i++)
        sound[i] = next_audio_sample();
    for (unsigned round = 0; round < rounds(3600); round++) {
        spectrum(sound + round % SHIFTS);
        checksum_sample(power, sizeof power);
    }
    checksum_all(power, sizeof power);
    checksum_print();
}
