/* A half-precision equaliser: four biquad sections in series. The compiler makes the sums VMLA and VMLS
 * under -ffp-contract=off, and VFMA under -ffp-contract=fast. */
#include "bench.h"

enum { SAMPLES = 4096, SHIFTS = 64 };

typedef struct {
    _Float16 b0, b1, b2, a1, a2;
} Biquad;

static const Biquad sections[] = {
    {0.2066f, 0.4131f, 0.2066f, -0.3695f, 0.1958f},  /* low pass */
    {1.1240f, -1.4102f, 0.6191f, -1.4102f, 0.7432f}, /* peak */
    {0.8745f, -0.6533f, 0.5645f, -0.6533f, 0.4390f}, /* dip */
    {0.9150f, -1.8301f, 0.9150f, -1.8227f, 0.8372f}, /* high pass */
};

static _Alignas(4) _Float16 input[SAMPLES + SHIFTS], output[SAMPLES];

KERNEL void biquad(const Biquad *section, const _Float16 *in, _Float16 *out)
{
    Biquad c = *section;
    _Float16 x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int i = 0; i < SAMPLES; i++) {
        _Float16 x = in[i];
        _Float16 y = c.b0 * x + c.b1 * x1 + c.b2 * x2 - c.a1 * y1 - c.a2 * y2;
        x2 = x1;
        x1 = x;
        y2 = y1;
        out[i] = y1 = y;
    }
}

int main(void)
{
    for (size_t i = 0; i < COUNT(input); i++)
        input[i] = next_audio_sample();
    for (unsigned round = 0; round < rounds(460); round++) {
        for (size_t i = 0; i < COUNT(sections); i++)
            biquad(&sections[i], i == 0 ? input + round % SHIFTS : output, output);
        checksum_sample(output, sizeof output);
    }
    checksum_all(output, sizeof output);
    checksum_print();
}
