/* The guest function under test: a half-precision dot product that rounds once for each element. */
#include <arm_fp16.h>
#include <stddef.h>

float16_t dot(const float16_t *a, const float16_t *b, size_t count);

float16_t dot(const float16_t *a, const float16_t *b, size_t count)
{
    float16_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = vfmah_f16(sum, a[i], b[i]);
    return sum;
}
