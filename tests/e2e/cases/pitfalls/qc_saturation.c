/* QC (bit 27) is set when any lane saturates and stays set until software clears it. A narrowed result leaves
 * nothing behind in the rest of its register. */
#include "show_simd.h"

#ifdef __aarch64__
#define ADD "sqadd v0.4h, v1.4h, v2.4h"
#define SUB "uqsub v0.8b, v1.8b, v2.8b"
#define MULH "sqdmulh v0.4h, v1.4h, v2.4h"
#define ABS "sqabs v0.2s, v1.2s"
#else
#define ADD "vqadd.s16 d0, d1, d2"
#define SUB "vqsub.u8 d0, d1, d2"
#define MULH "vqdmulh.s16 d0, d1, d2"
#define ABS "vqabs.s32 d0, d1"
#endif
#define SUB_THEN_ADD SUB "; " ADD

int main(void)
{
    SHOW(ADD, 0, 0, 0x7ffe000080010000, 0x00010000ffff0000);
    SHOW(ADD, 0, 0, 0x7fff000000000001, 0x0001000000000001);
    SHOW(SUB, 0, 0, 0x0501, 0x0302);
    SHOW(MULH, 0, 0, 0x80008000, 0x80018000);
    SHOW(MULH, 0, 0, 0x8000, 0x8001);
    SHOW(ABS, 0, 0, 0xffffffff80000000, 0);
    /* The add does not saturate, and must not clear what the subtract set. */
    SHOW(SUB_THEN_ADD, 0, 0, 0x01, 0x02);
#ifdef __aarch64__
    /* A scalar form looks at its own lane only. */
    SHOW("sqadd h0, h1, h2", 0, 0, 0x7fff0001, 0x7fff0001);
    SHOW("sqshrn b0, h1, #4", 0, 0, 0xf940, 0);
    SHOW("sqxtn v0.4h, v1.4s", 0, 0, 0xffff000000010000, 0);
#endif
    return 0;
}
