/* A fused multiply-add returns the first signalling NaN of (addend, n, m), else the first quiet one. The
 * negating forms flip the addend or n beforehand, never m. */
#include "show_simd.h"

#ifdef __aarch64__
#define FMA16 "fmadd h0, h1, h2, h0"
#define FMS16 "fmsub h0, h1, h2, h0"
#define FNMA16 "fnmadd h0, h1, h2, h0"
#define FNMS16 "fnmsub h0, h1, h2, h0"
#define FMA32 "fmadd s0, s1, s2, s0"
#define FMA64 "fmadd d0, d1, d2, d0"
#else
#define FMA16 "vfma.f16 s0, s2, s4"
#define FMS16 "vfms.f16 s0, s2, s4"
#define FNMA16 "vfnma.f16 s0, s2, s4"
#define FNMS16 "vfnms.f16 s0, s2, s4"
#define FMA32 "vfma.f32 s0, s2, s4"
#define FMA64 "vfma.f64 d0, d1, d2"
#endif

int main(void)
{
    /* The payload tells the operand: 3 for the addend, 1 for n, 2 for m. */
    SHOW(FMA16, 0, 0x7e03, 0x7e01, 0x7e02);
    SHOW(FMA16, 0, 0x3c00, 0x7e01, 0x7e02);
    SHOW(FMA16, 0, 0x7e03, 0x7e01, 0x7c02);
    SHOW(FMA16, 0, 0x7e03, 0x7c01, 0x7c02);
    SHOW(FMA16, 0, 0xfc03, 0x7c01, 0x7c02);
    SHOW(FMA16, DN, 0xfe03, 0x7e01, 0x3c00);
    SHOW(FMS16, 0, 0x3c00, 0x7e01, 0x3c00);
    SHOW(FMS16, 0, 0x3c00, 0x3c00, 0x7e02);
    SHOW(FNMA16, 0, 0x7e03, 0x3c00, 0x3c00);
    SHOW(FNMA16, 0, 0x3c00, 0x3c00, 0x7c02);
    SHOW(FNMS16, 0, 0x7c03, 0x3c00, 0x3c00);
    SHOW(FNMS16, 0, 0x3c00, 0x7e01, 0x3c00);
    SHOW(FMA32, 0, 0x7fc00003, 0x7fc00001, 0x7f800002);
    SHOW(FMA64, 0, 0x7ff8000000000003, 0x0000000000000001, 0x7ff8000000000002);
    return 0;
}
