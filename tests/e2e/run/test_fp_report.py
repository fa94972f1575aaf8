"""halfstep run --fp-report."""

import re

import pytest

from harness import assemble, halfstep

# Each instruction is on the line that its comment gives, and is that step the first time round.
PROGRAM = """fmov v1.4s, #2.0   // 1
    movi v2.4s, #0              // 2
    mov v2.s[0], v1.s[0]        // 3
    mov w3, #3                  // 4
1:  fdiv v3.4s, v1.4s, v2.4s    // 5: lanes 1 to 3 divide by zero
    fsub v4.4s, v3.4s, v3.4s    // 6: and then subtract infinities
    fadd v5.4s, v4.4s, v3.4s    // 7: which only passes NaNs on
    subs w3, w3, #1
    b.ne 1b
    ldr s0, halves + 4 * 0
    ldr s1, halves + 4 * 1
    ldr s2, halves + 4 * 2
    fmadd h0, h1, h2, h0        // 13
    b .
halves: .word 0xbe00, 0x3c07, 0x3e05
"""

# -1.5 + 1031/1024 * 1541/1024 is 15907/2^20, which rounds to 1988/2^17 (0x23c4). Rounding the product first gives
# 1552/1024, and so a sum of 2^-6 (0x2400).
REPORT = """halfstep: floating-point operations, counting each lane: 37
Exceptions raised:
  guest.S:5: fdiv v3.4s, v1.4s, v2.4s
    DivideByZero 9 of 12
  guest.S:6: fsub v4.4s, v3.4s, v3.4s
    Invalid 9 of 12
  guest.S:13: fmadd h0, h1, h2, h0
    Inexact 1 of 1
First NaN:
  guest.S:6: fsub v4.4s, v3.4s, v3.4s
    step 6, lane 1: 0x7fc00000
First infinity:
  guest.S:5: fdiv v3.4s, v1.4s, v2.4s
    step 5, lane 1: 0x7f800000
Fused and chained differ:
  guest.S:13: fmadd h0, h1, h2, h0
    1 of 1, first at step 23, lane 0: 0x23c4, but 0x2400 if chained
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return assemble("a64", tmp_path_factory.mktemp("report"), PROGRAM)


def report_of(result):
    return re.sub(r"0x4000.*/", "", result.stderr[result.stderr.index("halfstep: floating"):])


def test_report_follows_a_run_that_gets_stuck(program):
    result = halfstep("run", "--fp-report", program)
    assert result.returncode == 126
    assert report_of(result) == REPORT


@pytest.mark.parametrize("window", [[], ["--trace-from", "6", "--trace-to", "12"]])
def test_report_and_trace_do_not_disturb_each_other(program, tmp_path, window):
    assert report_of(halfstep("run", "--fp-report", "--trace", tmp_path / "both", *window, program)) == REPORT
    halfstep("run", "--trace", tmp_path / "alone", *window, program)
    assert "fdiv" in (tmp_path / "both").read_text()
    assert (tmp_path / "both").read_text() == (tmp_path / "alone").read_text()


def test_report_with_nothing_to_tell(program):
    result = halfstep("run", "--fp-report", "--max-insns", "4", program)
    assert result.returncode == 124
    assert report_of(result).splitlines()[1:] == [
        "Exceptions raised: none", "First NaN: none", "First infinity: none", "Fused and chained differ: nowhere"]


def test_report_owns_up_to_its_limit(tmp_path):
    program = assemble("a64", tmp_path, ".rept 32770; fadd s0, s0, s0; .endr; fdiv s0, s0, s0; b .")
    report = report_of(halfstep("run", "--fp-report", program))
    assert "Only the first 32768 instructions are listed, which leaves out 3 operations." in report
    assert "step 32771, lane 0: 0x7fc00000" in report


def test_report_refuses_gdb(program, tmp_path):
    result = halfstep("run", "--fp-report", "--gdb", tmp_path / "socket", program)
    assert result.returncode == 125 and "cannot be used with --gdb" in result.stderr
