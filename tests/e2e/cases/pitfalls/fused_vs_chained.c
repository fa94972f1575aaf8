/* A fused multiply-add rounds once, straight to the destination format. A chained one rounds the product
 * first, and keeps the flags of both steps. */
#include "show_simd.h"

#ifdef __aarch64__
#define FUSED16 "fmadd h0, h1, h2, h0"
#define CHAINED16 "fmul h1, h1, h2; fadd h0, h0, h1"
#define NFUSED32 "fnmsub s0, s1, s2, s0"
#define NCHAINED32 "fmul s1, s1, s2; fsub s0, s1, s0"
#define FUSED64 "fmadd d0, d1, d2, d0"
#else
#define FUSED16 "vfma.f16 s0, s2, s4"
#define CHAINED16 "vmla.f16 s0, s2, s4"
#define NFUSED32 "vfnms.f32 s0, s2, s4"
#define NCHAINED32 "vnmls.f32 s0, s2, s4"
#define FUSED64 "vfma.f64 d0, d1, d2"
#endif

int main(void)
{
    /* Only the product's lowest bit survives the cancellation. */
    SHOW(FUSED16, 0, 0xbc02, 0x3c01, 0x3c01);
    SHOW(CHAINED16, 0, 0xbc02, 0x3c01, 0x3c01);
    SHOW(NFUSED32, 0, 0x3f800002, 0x3f800001, 0x3f800001);
    SHOW(NCHAINED32, 0, 0x3f800002, 0x3f800001, 0x3f800001);
    SHOW(FUSED64, 0, 0xbff0000000000002, 0x3ff0000000000001, 0x3ff0000000000001);
    /* The product alone overflows. */
    SHOW(FUSED16, 0, 0xfbff, 0x7bff, 0x4000);
    SHOW(CHAINED16, 0, 0xfbff, 0x7bff, 0x4000);
    SHOW(FUSED16, 0, 0xfc00, 0x7bff, 0x4000);
    SHOW(CHAINED16, 0, 0xfc00, 0x7bff, 0x4000);
    /* The product alone underflows. */
    SHOW(FUSED16, FZ16, 0x0400, 0x0400, 0x3800);
    SHOW(CHAINED16, FZ16, 0x0400, 0x0400, 0x3800);
    /* 3075 - 2^-24 lies just under a tie: a detour through single precision lands on the tie. */
    SHOW(FUSED16, 0, 0x8001, 0x3e00, 0x6801);
    SHOW(CHAINED16, 0, 0x8001, 0x3e00, 0x6801);
    return 0;
}
