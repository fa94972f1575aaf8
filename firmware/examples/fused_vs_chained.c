/* One half-precision dot product, two answers. VMLA rounds the product and then the sum; VFMA rounds once.
 * AArch32 only: A64 has no chained multiply-accumulate. */
#include <stdio.h>

#define NOINLINE __attribute__((noipa))

enum { LENGTH = 4 };

_Float16 weights[LENGTH] = {1.5f, -3.25f, 2.7f, 0.1f};
_Float16 inputs[LENGTH] = {2.0f, 4.0f, 3.7f, 0.3f};

NOINLINE _Float16 mac_chained(_Float16 sum, _Float16 a, _Float16 b)
{
    __asm__("vmla.f16 %0, %1, %2" : "+t"(sum) : "t"(a), "t"(b));
    return sum;
}

NOINLINE _Float16 mac_fused(_Float16 sum, _Float16 a, _Float16 b)
{
    __asm__("vfma.f16 %0, %1, %2" : "+t"(sum) : "t"(a), "t"(b));
    return sum;
}

NOINLINE _Float16 dot_chained(const _Float16 *a, const _Float16 *b, int length)
{
    _Float16 sum = 0;
    for (int i = 0; i < length; i++)
        sum = mac_chained(sum, a[i], b[i]);
    return sum;
}

NOINLINE _Float16 dot_fused(const _Float16 *a, const _Float16 *b, int length)
{
    _Float16 sum = 0;
    for (int i = 0; i < length; i++)
        sum = mac_fused(sum, a[i], b[i]);
    return sum;
}

/* Double precision is wide enough to hold these products and their sum without rounding. */
NOINLINE double dot_exact(const _Float16 *a, const _Float16 *b, int length)
{
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += (double)a[i] * (double)b[i];
    return sum;
}

NOINLINE void show(const char *label, _Float16 value)
{
    union {
        _Float16 value;
        unsigned short bits;
    } half = {value};
    printf("%-34s %.6f  (0x%04x)\n", label, (double)value, half.bits);
}

int main(void)
{
    _Float16 chained = dot_chained(weights, inputs, LENGTH);
    _Float16 fused = dot_fused(weights, inputs, LENGTH);
    show("chained (VMLA.F16, two roundings)", chained);
    show("fused   (VFMA.F16, one rounding)", fused);
    printf("%-34s %.6f\n", "exact", dot_exact(weights, inputs, LENGTH));
    return 0;
}
