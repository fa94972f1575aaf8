"""`check` follows the exceptions that come between two instructions, which a QEMU log does not announce."""

import os

from harness import assemble, halfstep, qemu

# At EL1: a breakpoint, a watchpoint, a step and a virtual SError. The handler counts in x9, and turns debug off.
PROGRAM = """
    mov x9, #0; adr x0, table; msr vbar_el1, x0; msr oslar_el1, xzr; ldr x0, =0x80000120
    msr hcr_el2, x0; msr vsesr_el2, xzr; adr x0, 1f; msr elr_el2, x0; mov x0, #0x1c5; msr spsr_el2, x0; eret
1:  mov x1, #0xa000; adr x0, 2f; msr dbgbvr0_el1, x0; mov x0, #0x1e3; msr dbgbcr0_el1, x0; msr mdscr_el1, x1; isb
    add x2, x1, #1
2:  msr dbgbcr0_el1, xzr; ldr x3, =0x40080000; stp x1, x2, [x3]; add x0, x3, #8; msr dbgwvr0_el1, x0
    mov x0, #0x1ffb; msr dbgwcr0_el1, x0; msr mdscr_el1, x1; isb; ldp x4, x5, [x3]
    msr daifset, #8; mov x1, #0x2001; msr mdscr_el1, x1; adr x0, 3f; msr elr_el1, x0; ldr x0, =0x2001c5
    msr spsr_el1, x0; eret
3:  add x2, x2, #1; msr daifclr, #4; isb
    ldr x0, =0x20026; stp x0, x9, [x3]; mov x1, x3; mov x0, #0x18; hlt #0xf000
    .ltorg; .balign 2048
table:
    .rept 8; add x9, x9, #1; mrs x10, esr_el1; mrs x11, elr_el1; msr mdscr_el1, xzr; eret; .balign 128; .endr
"""


def test_a_qemu_log_with_debug_exceptions_and_an_serror_matches(tmp_path):
    program, log = assemble("a64", tmp_path, PROGRAM), tmp_path / "log"
    environment = {**os.environ, "QEMU_MACHINE": "virt,virtualization=on"}
    assert qemu(program, "-singlestep", "-d", "in_asm,cpu,fpu,nochain", "-D", log, env=environment).returncode == 4
    assert halfstep("run", "--reset", "el2", program).returncode == 4
    result = halfstep("check", log, program)
    assert result.returncode == 0 and "4 exceptions" in result.stdout + result.stderr, result
