/* A guest program is a test like any other: it passes by returning 0. */
#include <arm_neon.h>
#include <stdio.h>

int main(void)
{
    static const float16_t input[4] = {-2, -0.5, 0.5, 2}, expected[4] = {0, 0, 0.5, 2};
    float16_t output[4];
    vst1_f16(output, vmaxnm_f16(vld1_f16(input), vdup_n_f16(0)));
    for (int i = 0; i < 4; i++) {
        if (output[i] != expected[i]) {
            printf("lane %d is wrong\n", i);
            return 1;
        }
    }
    return 0;
}
