/* FZ16 governs half precision and FZ the other sizes. A flushed half input does not set IDC, and the flags of
 * half-precision instructions reach the same status register as all others. */
#include "show_simd.h"

#ifdef __aarch64__
#define ADD16 "fadd h0, h1, h2"
#define ADD32 "fadd s0, s1, s2"
#define DIV16 "fdiv h0, h1, h2"
#define SQRT16 "fsqrt h0, h1"
#define NEG16 "fneg h0, h1"
#else
#define ADD16 "vadd.f16 s0, s2, s4"
#define ADD32 "vadd.f32 s0, s2, s4"
#define DIV16 "vdiv.f16 s0, s2, s4"
#define SQRT16 "vsqrt.f16 s0, s2"
#define NEG16 "vneg.f16 s0, s2"
#endif

int main(void)
{
    SHOW(ADD16, 0, 0, 0x0001, 0x0400);
    SHOW(ADD16, FZ, 0, 0x0001, 0x0400);
    SHOW(ADD16, FZ16, 0, 0x0001, 0x0400);
    SHOW(ADD32, FZ16, 0, 0x00000001, 0x00800000);
    SHOW(ADD32, FZ, 0, 0x00000001, 0x00800000);
    /* 1 / subnormal overflows, or divides by zero once flushed. */
    SHOW(DIV16, 0, 0, 0x3c00, 0x8001);
    SHOW(DIV16, FZ16, 0, 0x3c00, 0x8001);
    /* The root of a negative subnormal is invalid, or -0 once flushed. The root of 2 is inexact. */
    SHOW(SQRT16, 0, 0, 0x8001, 0);
    SHOW(SQRT16, FZ16, 0, 0x8001, 0);
    SHOW(SQRT16, 0, 0, 0x4000, 0);
    /* Negation neither flushes nor quietens. */
    SHOW(NEG16, FZ16, 0, 0x0001, 0);
    SHOW(NEG16, DN, 0, 0x7c01, 0);
    return 0;
}
