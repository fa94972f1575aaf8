/* The stencils that are no operation's. This file is compiled as the generated ones are, not into the
 * library.
 */
#include "isa/integer/branch.h"

/* Where a branch comes that jumps straight to its target's code. */
STENCIL stencil_enter_block(Cpu *cpu, const Op *branch)
{
    if (!settle_branch(cpu, branch, branch->retired))
        end_chain();
    hole_next(cpu);
}

/* Where any other direct branch goes. */
STENCIL stencil_leave_block(Cpu *cpu, const Op *branch)
{
    dispatch(cpu, follow_link(cpu, branch, BYTE_IN(hole_retired)));
}

/* Stencils leave the upper halves of the host's vector registers in use, which would slow down a handler that
 * was compiled without AVX. */
STENCIL stencil_call_handler(Cpu *cpu)
{
    Handler handler;
    __asm__ volatile("vzeroupper\n\tmovabsq $hole_handler, %0" : "=r"(handler));
    handler(cpu, address_of_op());
}
