"""Floating-point cases that random operands hardly ever reach, with the host SIMD paths on and off."""

import os

import pytest

from harness import halfstep
from small_programs import small_program

INEXACT, UNDERFLOW, FZ16 = 0x10, 0x08, 1 << 19

# Why, FPCR, the instruction, the two 64-bit halves of v1, those of v2, then the low half of v0 and FPSR.
CASES = [
    # 3 - 3e09 * 3ff4 is 108 / 2^20, which is normal. Half of it is not.
    ("a step may be subnormal only once halved", 0, "frsqrts h0, h1, h2", (0x3e09, 0), (0x3ff4, 0), 0x0360, 0),
    ("and is then flushed", FZ16, "frsqrts h0, h1, h2", (0x3e09, 0), (0x3ff4, 0), 0, UNDERFLOW),
    ("a step may overflow only before it is halved", 0, "frsqrts h0, h1, h2", (0x7bff, 0), (0xc000, 0), 0x7bff, 0),
    ("a fused scalar is not rounded onto a tie", 0, "mov h0, v2.h[1]; fmadd h0, h1, h2, h0",
     (0x3c02, 0), (0x0001_3d00, 0), 0x3d03, 0),
    ("a quiet NaN in the lower half beats one that was quietened in the upper", 0, "fmaxv s0, v1.4s",
     (0x7fc00001_3f800000, 0x3f800000_7f800002), (0, 0), 0x7fc00001, 1),
    ("a quietened NaN then loses to a number", 0, "fmaxnmv s0, v1.4s",
     (0x40400000_7f800001, 0x3f800000_40000000), (0, 0), 0x40000000, 1),
    ("minus zero is the least of many zeros", 0, "fminv h0, v1.8h", (0, 0x8000 << 16), (0, 0), 0x8000, 0),
]


def load_vector(number, halves):
    return "; ".join(f"ldr x0, ={half:#x}; mov v{number}.d[{i}], x0" for i, half in enumerate(halves))


@pytest.mark.parametrize("portable", [False, True])
def test_corner_cases(portable, tmp_path):
    """The exit status is the number of the first case that fails."""
    steps = ["mov x0, #3 << 20; msr cpacr_el1, x0; isb"]
    for number, (_, fpcr, instruction, first, second, result, flags) in enumerate(CASES, 1):
        steps += [load_vector(1, first), load_vector(2, second),
                  f"mov x0, #{fpcr}; msr fpcr, x0; mov x0, #{INEXACT}; msr fpsr, x0", instruction,
                  f"fmov x1, d0; mrs x2, fpsr; ldr x3, ={result:#x}; mov x0, #{number}",
                  f"cmp x1, x3; ccmp x2, #{flags | INEXACT}, #0, eq; b.ne 1f"]
    program = small_program("a64", tmp_path, "; ".join([*steps, "mov x0, #0; 1: nop"]))
    environment = {name: value for name, value in os.environ.items() if name != "HALFSTEP_PORTABLE"}
    outcome = halfstep("run", program, env=environment | ({"HALFSTEP_PORTABLE": "1"} if portable else {}))
    assert outcome.returncode <= len(CASES), outcome.stderr
    assert outcome.returncode == 0, CASES[outcome.returncode - 1][0]


ENABLE_FP = "mov r0, #0xf00000; mcr p15, 0, r0, c1, c0, 2; isb; mov r0, #1 << 30; vmsr fpexc, r0"


@pytest.mark.parametrize("isa, conditional_add", [
    ("a32", ".inst 0x0e300900"),
    ("t32", ".inst.n 0xbf08; .inst.w 0xee300900"),
])
def test_conditional_half_precision_executes_unless_strict(isa, conditional_add, tmp_path):
    """vaddeq.f16 s0, s0, s0 doubles the subnormal 3."""
    text = f"{ENABLE_FP}; mov r0, #3; vmov s0, r0; cmp r0, r0; {conditional_add}; vmov r0, s0"
    program = small_program(isa, tmp_path, text)
    assert halfstep("run", program).returncode == 6
    strict = halfstep("run", "--strict", program)
    assert strict.returncode == 126 and "UNPREDICTABLE" in strict.stderr and "vaddeq.f16" in strict.stderr
