"""`check` follows the exceptions that come between two instructions, in their order of priority."""

import os
import re

import pytest

from harness import HALFSTEP, assemble, halfstep, must_run, qemu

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


EXIT_WITH_X5 = "ldr x1, =0x40080000; ldr x0, =0x20026; stp x0, x5, [x1]; mov x0, #0x18; hlt #0xf000; .ltorg"
EXITS_WITH_CLASS = f"""
    .balign 2048; table: .rept 16; b 9f; .balign 128; .endr; 9: mrs x5, esr_el1; lsr x5, x5, #26; {EXIT_WITH_X5}"""
UNLOCK = "adr x0, table; msr vbar_el1, x0; msr oslar_el1, xzr"
MAP_RAM = """ldr x1, =0x40100000; msr ttbr0_el1, x1; ldr x0, =0x40000401; str x0, [x1, #8]; mov x0, #0xff
    msr mair_el1, x0; mov x0, #32; msr tcr_el1, x0; mrs x0, sctlr_el1; orr x0, x0, #1; msr sctlr_el1, x0"""
BREAK_AT_X3 = """mov x0, #0xa000; msr mdscr_el1, x0; msr dbgbvr0_el1, x3; mov x0, #0x1e7; msr dbgbcr0_el1, x0
    msr daifclr, #8; br x3"""
STEP_PENDING_AT_X3 = "mov x0, #1; msr mdscr_el1, x0; msr elr_el1, x3; msr spsr_el1, xzr; eret"


def record_and_check(program, status, *options, edit=lambda text: text):
    trace = program.with_suffix(".tarmac")
    assert halfstep("run", *options, "--trace", trace, program).returncode == status
    trace.write_text(edit(trace.read_text()))
    must_run(HALFSTEP, "check", trace, program)
    return trace


@pytest.mark.parametrize("text, exception_class", [
    pytest.param(f"mov x3, #0x0b000000; {BREAK_AT_X3}", 0x21, id="an external abort before a breakpoint"),
    pytest.param(f"{MAP_RAM}; mov x3, #0x0b000000; {BREAK_AT_X3}", 0x21, id="an MMU fault before a breakpoint"),
    pytest.param(f"adr x3, table + 2; {BREAK_AT_X3}", 0x22, id="a misaligned PC before a breakpoint"),
    pytest.param(f"adr x3, table; {BREAK_AT_X3}", 0x31, id="a breakpoint"),
    pytest.param(f"mov x3, #0x0b000000; {STEP_PENDING_AT_X3}", 0x32, id="a step before an external abort"),
    pytest.param(f"adr x3, table + 2; {STEP_PENDING_AT_X3}", 0x32, id="a step before a misaligned PC"),
])
def test_a_failed_fetch_ranks_between_a_step_and_a_breakpoint(text, exception_class, tmp_path):
    program = assemble("a64", tmp_path, f"{UNLOCK}; {text}; {EXITS_WITH_CLASS}")
    must_run(HALFSTEP, "check", "--sign-off", record_and_check(program, exception_class), program)


@pytest.mark.parametrize("text, status", [
    pytest.param(f"esb; mrs x5, disr_el1; lsr x5, x5, #31; {EXIT_WITH_X5}", 1, id="deferred"),
    pytest.param(f"{UNLOCK}; adr x3, table; {STEP_PENDING_AT_X3}; {EXITS_WITH_CLASS}", 0x2f, id="before a step"),
])
def test_a_devices_serror_comes_unannounced(text, status, tmp_path):
    record_and_check(assemble("a64", tmp_path, text), status, "--reg", "isr_el1=0x100",
                     edit=lambda trace: re.sub(r".* R ISR_EL1 .*\n", "", trace))


def test_an_external_abort_into_monitor_mode_leaves_the_secure_dfsr_open_until_it_is_written(tmp_path):
    """SCR.EA sends it there from Non-secure state. The trace's DFSR is then the Non-secure one."""
    program = assemble("a32", tmp_path, """
        adr r0, table; mcr p15, 0, r0, c12, c0, 1; mov r0, #9; mcr p15, 0, r0, c1, c1, 0; mov r3, #0x0b000000
        ldr r3, [r3]
        .balign 32; table: .skip 16
        mcr p15, 0, r0, c5, c0, 0; mov r0, #0; mcr p15, 0, r0, c1, c1, 0
        mrc p15, 0, r5, c5, c0, 0; mrc p15, 0, r6, c6, c0, 0; add r5, r5, r6, lsr #20
        mov r0, #1; mcr p15, 0, r0, c5, c0, 0; mrc p15, 0, r7, c5, c0, 0
        ldr r1, =0x40080000; ldr r0, =0x20026; stm r1, {r0, r5}; mov r0, #0x20; svc #0x123456""")
    trace = record_and_check(program, 0xb8, "--reset", "el3")
    must_run(HALFSTEP, "check", "--sign-off", trace, program)
    trace.write_text(re.sub("(?i)R r7 00000001", "R r7 00000008", trace.read_text()))
    assert halfstep("check", trace, program).returncode == 1
