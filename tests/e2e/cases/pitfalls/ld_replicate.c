/* LD1R to LD4R give each listed register its own element, wrapping from v31 to v0. A 64-bit form clears the
 * upper half, and the immediate post-index is the number of bytes read. */
#include "show_structures.h"

int main(void)
{
    SHOW("ld1r {v0.8b}, [x0], #1");
    SHOW("ld1r {v31.1d}, [x0], #8");
    SHOW("ld1r {v1.2d}, [x0], x1");
    SHOW("ld2r {v31.8h, v0.8h}, [x0], #4");
    SHOW("ld2r {v0.2s, v1.2s}, [x0]");
    SHOW("ld3r {v30.4h, v31.4h, v0.4h}, [x0], #6");
    SHOW("ld3r {v31.16b, v0.16b, v1.16b}, [x0], x1");
    SHOW("ld4r {v30.4s, v31.4s, v0.4s, v1.4s}, [x0], #16");
    SHOW("ld4r {v31.1d, v0.1d, v1.1d, v2.1d}, [x0], #32");
    return 0;
}
