"""What the architecture says in cases that exclusions.py keeps from QEMU."""

import pytest

import exclusions
from harness import ROOT, assemble, halfstep
from small_programs import small_program

VECTORS = """
a64 5f1ffc20 v0=123456789 v1=bc00 -> v0=fffe
a64 5f10fc20 v1=fbff -> v0=8000 fpsr=1
a64 5f1cfc20 v1=ae66 -> v0=ffff fpsr=10
a64 5f1cfc20 v1=3e00 -> v0=18 fpsr=0
a64 1e7e0020 fpcr=1000000 v1=1 nzcv=40000000 -> x0=0 nzcv=0 fpsr=80
a64 1e7e0020 fpcr=1000000 v1=0 -> x0=0 nzcv=40000000 fpsr=0
a32 eeb90bc1 fpscr=41000000 d1=1 -> d0=0 fpscr=1000080
t32 eeb90bc1 fpscr=41000000 d1=1 -> d0=0 fpscr=1000080
"""


def test_narrow_fcvtzs_is_not_extended_and_a_flushed_jscvt_is_not_exact():
    result = halfstep("check", "-", input=VECTORS)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("isa, word", [
    *(("a64", word) for word in (0x5e70d820, 0x0e70c820, 0x2f00fc20, 0x7ef8f820, 0x5ef8f820, 0x7ef9f820, 0x0ef9f820)),
    ("a32", 0xe1020091),
])
def test_unallocated_word_is_undefined(isa, word, tmp_path):
    assert exclusions.is_qemu_bug(isa, word, None)
    result = halfstep("run", assemble(isa, tmp_path, f".inst {word:#x}"))
    assert result.returncode == 126 and "unallocated" in result.stderr


@pytest.mark.parametrize("isa, text", [
    ("a64", ".arch_extension rcpc; ldr x1, =0x40001004; ldapr x0, [x1]"),
    ("a32", "ldr r1, =0x40001010; vld1.8 {d0-d3}, [r1:256]"),
    ("t32", "ldr r1, =0x40001010; vst4.16 {d0-d3}, [r1:256]"),
])
def test_misaligned_access_faults(isa, text, tmp_path):
    result = halfstep("run", assemble(isa, tmp_path, text))
    assert result.returncode == 126 and "alignment fault" in result.stderr


@pytest.mark.parametrize("isa, text, result", [
    ("a32", "setpan #1; mrs r0, apsr; ubfx r0, r0, #22, #1; setpan #0; mrs r1, apsr; tst r1, #1 << 22; "
     "addeq r0, #2", 3),
    ("t32", "setpan #1; mrs r0, apsr; ubfx r0, r0, #22, #1", 1),
    ("a64", ".arch_extension ssbs; msr ssbs, #1; mrs x0, ssbs; msr ssbs, #0; mrs x1, ssbs; sub x0, x0, x1; "
     "lsr x0, x0, #12", 1),
    ("a32", "vmrs r0, fpexc; lsr r0, #24", 0x40),
    ("a64", "mov x0, #0; sysl x0, #0, c7, c5, #0", 126),
    ("a32", "mov r0, #0; .inst 0xed1d5e01 /* ldc p14, c5, [sp, #-4] */", 126),
])
def test_privileged_instruction(isa, text, result, tmp_path):
    outcome = halfstep("run", small_program(isa, tmp_path, text))
    assert outcome.returncode == result, outcome.stderr


def test_the_tests_named_in_the_exemptions_exist():
    assert all((ROOT / path).exists() for path in exclusions.ELSEWHERE.values())
