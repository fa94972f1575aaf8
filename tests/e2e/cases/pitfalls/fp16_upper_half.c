/* A scalar half-precision instruction ignores bits 31:16 of its sources and zeroes them in its result. VINS,
 * VCVTB and VCVTT keep the other half instead. VLDR.16 and VSTR.16 scale their offset by 2. */
#include "show_simd.h"

int main(void)
{
    SHOW("vadd.f16 s0, s2, s4", 0, 0x1111222233334444, 0xdeadbc00, 0xbeefc000);
    SHOW("vfma.f16 s0, s2, s4", 0, 0x111122227fffbc00, 0xdead4000, 0xbeefc000);
    SHOW("vmla.f16 s0, s2, s4", 0, 0x111122227fffbc00, 0xdead4000, 0xbeefc000);
    SHOW("vmaxnm.f16 s0, s2, s4", 0, 0x1111222233334444, 0xdeadbc00, 0xbeefc000);
    SHOW("vneg.f16 s0, s2", 0, 0x1111222233334444, 0xdead3c00, 0);
    SHOW("vabs.f16 s0, s2", 0, 0x1111222233334444, 0xdeadbc00, 0);
    SHOW("vrintm.f16 s0, s2", 0, 0x1111222233334444, 0xdeadbe00, 0);
    SHOW("vmov.f16 s0, #-2.0", 0, 0x1111222233334444, 0, 0);
    SHOW("cmp r0, r0; vseleq.f16 s0, s2, s4", 0, 0x1111222233334444, 0xdeadbc00, 0xbeefc000);
    SHOW("vmovx.f16 s0, s2", 0, 0x1111222233334444, 0xdeadbc00, 0);
    SHOW("vins.f16 s0, s2", 0, 0x1111222233334444, 0xdeadbc00, 0);
    SHOW("vins.f16 s1, s1", 0, 0x1111222233334444, 0, 0);
    SHOW("vcvtb.f16.f32 s0, s2", 0, 0x1111222233334444, 0xbf800000, 0);
    SHOW("vcvtt.f16.f32 s0, s2", 0, 0x1111222233334444, 0xbf800000, 0);
    /* %[v] points at the three operands in memory. */
    SHOW("vldr.16 s0, [%[v], #10]", 0, 0x1111222233334444, 0x8888999aaaabbbbc, 0);
    SHOW("vstr.16 s2, [%[v], #2]; vldr d0, [%[v]]", 0, 0x1111222233334444, 0xdeadbc00, 0);
    return 0;
}
