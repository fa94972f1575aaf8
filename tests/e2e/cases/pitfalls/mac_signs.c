/* VFNMA and VNMLA give -d - n*m, VFNMS and VNMLS give -d + n*m. The operands are negated, never the result,
 * which shows in the sign of an exact zero and in directed rounding. */
#include "show_simd.h"

int main(void)
{
    /* d = 1, n = 2, m = 3. */
    SHOW("vfma.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vfms.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vfnma.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vfnms.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vmla.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vmls.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vnmla.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vnmls.f16 s0, s2, s4", 0, 0x3c00, 0x4000, 0x4200);
    SHOW("vfnma.f32 s0, s2, s4", 0, 0x3f800000, 0x40000000, 0x40400000);
    SHOW("vfnms.f32 s0, s2, s4", 0, 0x3f800000, 0x40000000, 0x40400000);
    SHOW("vfnma.f64 d0, d1, d2", 0, 0x3ff0000000000000, 0x4000000000000000, 0x4008000000000000);
    SHOW("vnmls.f64 d0, d1, d2", 0, 0x3ff0000000000000, 0x4000000000000000, 0x4008000000000000);
    /* 6 - 6 is +0, but -0 when rounding down. */
    SHOW("vfnma.f16 s0, s2, s4", 0, 0xc600, 0x4000, 0x4200);
    SHOW("vfnma.f16 s0, s2, s4", RM, 0xc600, 0x4000, 0x4200);
    SHOW("vnmla.f16 s0, s2, s4", 0, 0xc600, 0x4000, 0x4200);
    SHOW("vnmla.f16 s0, s2, s4", RM, 0xc600, 0x4000, 0x4200);
    /* Rounding up moves a negative sum towards zero. The chained product is rounded before its negation. */
    SHOW("vfnma.f16 s0, s2, s4", RP, 0x0000, 0x3c01, 0x3c01);
    SHOW("vnmla.f16 s0, s2, s4", RP, 0x0000, 0x3c01, 0x3c01);
    SHOW("vnmul.f16 s0, s2, s4", RP, 0x0000, 0x3c01, 0x3c01);
    return 0;
}
