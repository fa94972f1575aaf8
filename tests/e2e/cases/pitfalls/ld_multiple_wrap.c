/* LD2 to LD4 de-interleave and LD1 does not; register lists wrap from v31 to v0. A 64-bit form moves 8 bytes
 * per register, and as a load clears the upper halves. */
#include "show_structures.h"

int main(void)
{
    SHOW("ld1 {v31.8b}, [x0], #8");
    SHOW("ld1 {v31.1d, v0.1d, v1.1d}, [x0], #24");
    SHOW("ld1 {v30.8h, v31.8h, v0.8h, v1.8h}, [x0], x1");
    SHOW("ld2 {v31.4h, v0.4h}, [x0], #16");
    SHOW("ld3 {v30.16b, v31.16b, v0.16b}, [x0], #48");
    SHOW("ld3 {v31.2s, v0.2s, v1.2s}, [x0]");
    SHOW("ld4 {v31.16b, v0.16b, v1.16b, v2.16b}, [x0], #64");
    SHOW("ld4 {v30.2d, v31.2d, v0.2d, v1.2d}, [x0], x1");
    SHOW("st1 {v31.2s, v0.2s, v1.2s}, [x0], #24");
    SHOW("st2 {v31.2d, v0.2d}, [x0], x1");
    SHOW("st3 {v30.8b, v31.8b, v0.8b}, [x0], #24");
    SHOW("st4 {v31.8h, v0.8h, v1.8h, v2.8h}, [x0], #64");
    return 0;
}
