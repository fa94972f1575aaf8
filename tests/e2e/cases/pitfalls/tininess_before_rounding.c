/* Arm tests for underflow before rounding: a result that rounds up to the smallest normal still sets UFC, and
 * in flush-to-zero mode becomes zero with UFC but no IXC. */
#include "show_simd.h"

#ifdef __aarch64__
#define MUL16 "fmul h0, h1, h2"
#define FMA16 "fmadd h0, h1, h2, h0"
#define MUL32 "fmul s0, s1, s2"
#define FMA32 "fmadd s0, s1, s2, s0"
#define MUL64 "fmul d0, d1, d2"
#else
#define MUL16 "vmul.f16 s0, s2, s4"
#define FMA16 "vfma.f16 s0, s2, s4"
#define MUL32 "vmul.f32 s0, s2, s4"
#define FMA32 "vfma.f32 s0, s2, s4"
#define MUL64 "vmul.f64 d0, d1, d2"
#endif

int main(void)
{
    /* (1 - e) * (1 + e) times the smallest normal. */
    SHOW(MUL16, 0, 0, 0x3bfe, 0x0401);
    SHOW(MUL16, FZ16, 0, 0x3bfe, 0x0401);
    SHOW(MUL32, 0, 0, 0x3f7ffffe, 0x00800001);
    SHOW(MUL32, FZ, 0, 0x3f7ffffe, 0x00800001);
    SHOW(MUL64, 0, 0, 0x3feffffffffffffe, 0x0010000000000001);
    SHOW(MUL64, FZ, 0, 0xbfeffffffffffffe, 0x0010000000000001);
    /* Minus the smallest normal, plus its square. */
    SHOW(FMA16, 0, 0x8400, 0x0400, 0x0400);
    SHOW(FMA16, FZ16, 0x8400, 0x0400, 0x0400);
    SHOW(FMA32, 0, 0x80800000, 0x00800000, 0x00800000);
    SHOW(FMA32, FZ, 0x80800000, 0x00800000, 0x00800000);
    /* An exact subnormal raises nothing, unless it is flushed. */
    SHOW(MUL16, 0, 0, 0x3800, 0x0400);
    SHOW(MUL16, FZ16, 0, 0x3800, 0x0400);
    return 0;
}
