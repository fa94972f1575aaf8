/* Vector VMIN and VMAX order -0 below +0 and give the default NaN if either operand is a NaN. VMINNM and
 * VMAXNM prefer a number to a quiet NaN, but not to a signalling one. */
#include "show_simd.h"

int main(void)
{
    /* Zeros, then a quiet NaN, in both operand orders. */
    SHOW("vmin.f32 d0, d1, d2", 0, 0, 0x8000000000000000, 0x0000000080000000);
    SHOW("vmax.f32 d0, d1, d2", 0, 0, 0x8000000000000000, 0x0000000080000000);
    SHOW("vmin.f32 d0, d1, d2", 0, 0, 0xffc001233f800000, 0x3f8000007fc00456);
    SHOW("vmaxnm.f32 d0, d1, d2", 0, 0, 0xffc001233f800000, 0x3f8000007fc00456);
    SHOW("vmin.f16 d0, d1, d2", 0, 0, 0x80000000fe123c00, 0x000080003c007e34);
    SHOW("vmax.f16 d0, d1, d2", 0, 0, 0x80000000fe123c00, 0x000080003c007e34);
    SHOW("vminnm.f16 d0, d1, d2", 0, 0, 0x80000000fe123c00, 0x000080003c007e34);
    /* A signalling NaN: only the scalar form keeps its payload. */
    SHOW("vmax.f16 d0, d1, d2", 0, 0, 0x7c12, 0x3c00);
    SHOW("vmaxnm.f16 d0, d1, d2", 0, 0, 0x7c12, 0x3c00);
    SHOW("vmaxnm.f16 s0, s2, s4", 0, 0, 0x7c12, 0x3c00);
    /* Subnormals: a flushed operand comes back as zero. */
    SHOW("vmax.f32 d0, d1, d2", 0, 0, 0x8000000100000002, 0xbf80000000000001);
    SHOW("vmax.f16 d0, d1, d2", FZ, 0, 0x80010002, 0xbc000001);
    SHOW("vmax.f16 d0, d1, d2", FZ16, 0, 0x80010002, 0xbc000001);
    SHOW("vpmin.f16 d0, d1, d2", 0, 0, 0x800000004000c000, 0x7e123c007c00fc00);
    SHOW("vmin.s8 d0, d1, d2", 0, 0, 0x807f00ff, 0x7f80ff01);
    SHOW("vmin.u8 d0, d1, d2", 0, 0, 0x807f00ff, 0x7f80ff01);
    return 0;
}
