"""Each diagnosis, from a case whose wrong answer is worked out in its comment."""

import re

import pytest

from harness import ROOT, halfstep
from traces import check

FMADD_H, FADD_H, FADD_8H = "a64 1fc20c20", "a64 1ee22820", "a64 4e421420"
FADD_S, FMUL_S = "a64 1e222820", "a64 1e220820"
FMIN_S, FMINNM_S, FCVT_H_S, FCVT_H_D = "a64 1e225820", "a64 1e227820", "a64 1e23c020", "a64 1e63c020"
VMLA_F16, VADD_F32_SIMD = "a32 ee000981", "a32 f2010d02"

# (name, instruction and inputs, the architecture's outputs, the mistaken ones)
CASES = [
    # (1 + 2^-10)^2 - (1 + 2^-9) is 2^-20, and nothing once the product has been rounded.
    ("chained", f"{FMADD_H} v1=3c01 v2=3c01 v3=bc02", "v0=10", "v0=0"),
    ("fused", f"{VMLA_F16} s1=3c01 s2=3c01 s0=bc02", "s0=0", "s0=10"),
    # 1 + 2^-11 + 2^-40 is above a tie in half precision, and exactly the tie after rounding to single.
    ("double-rounding", f"{FCVT_H_D} v1=3ff0020000001000", "v0=3c01", "v0=3c00"),
    ("min-for-minnm", f"{FMINNM_S} v1=7fc00000 v2=3f800000", "v0=3f800000", "v0=7fc00000"),
    ("minnm-for-min", f"{FMIN_S} v1=7fc00000 v2=3f800000", "v0=7fc00000", "v0=3f800000"),
    # (1 - 2^-23)(1 + 2^-23) * 2^-126 is tiny, but rounds to 2^-126 whatever the exponent's range.
    ("tininess-after-rounding", f"{FMUL_S} v1=007fffff v2=3f800001", "v0=800000 fpsr=18", "v0=800000 fpsr=10"),
    # 1 + 2^-30, with FPSCR rounding up.
    ("simd-obeys-fpscr", f"{VADD_F32_SIMD} d1=3f800000 d2=30800000 fpscr=400000", "d0=3f800000", "d0=3f800001"),
    ("fz-on", f"{FADD_S} v1=1 v2=1", "v0=2", "v0=0"),
    ("fz-off", f"{FADD_S} v1=1 v2=1 fpcr=1000000", "v0=0", "v0=2"),
    ("fz-off", f"{VADD_F32_SIMD} d1=1 d2=1 fpscr=1000000", "d0=0", "d0=2"),
    ("fz16-on", f"{FADD_H} v1=1 v2=1", "v0=2", "v0=0"),
    ("fz16-off", f"{FADD_H} v1=1 v2=1 fpcr=80000", "v0=0", "v0=2"),
    ("dn-on", f"{FADD_S} v1=7fc01234 v2=0", "v0=7fc01234", "v0=7fc00000"),
    ("dn-off", f"{FADD_S} v1=7fc01234 v2=0 fpcr=2000000", "v0=7fc00000", "v0=7fc01234"),
    # 65536 overflows IEEE half precision; 98304 is 7e00 in the alternative format.
    ("ahp-on", f"{FCVT_H_S} v1=47c00000", "v0=7c00", "v0=7e00"),
    ("ahp-off", f"{FCVT_H_S} v1=47c00000 fpcr=4000000", "v0=7e00", "v0=7c00"),
    ("nan-priority", f"{FADD_S} v1=7fc00001 v2=7f800002", "v0=7fc00002", "v0=7fc00001"),
    ("nan-order", f"{FADD_S} v1=7fc00001 v2=7fc00002", "v0=7fc00001", "v0=7fc00002"),
    # Lanes of 1 + 3/4 ulp, its negative, and 1 + 1/4 ulp tell the modes apart.
    ("round-to-zero", f"{FADD_8H} v1=3c00bc003c00 v2=0c0092001200", "v0=3c00bc013c01", "v0=3c00bc003c00"),
    ("round-up", f"{FADD_8H} v1=3c00bc003c00 v2=0c0092001200", "v0=3c00bc013c01", "v0=3c01bc003c01"),
    ("round-down", f"{FADD_8H} v1=3c00bc003c00 v2=0c0092001200", "v0=3c00bc013c01", "v0=3c00bc013c00"),
    ("round-to-nearest", f"{FADD_8H} v1=3c00bc003c00 v2=0c0092001200 fpcr=c00000", "v0=3c00bc003c00",
     "v0=3c00bc013c01"),
    ("round-ties-away", f"{FADD_8H} v1=bc003c00 v2=90001000", "v0=bc003c00", "v0=bc013c01"),
    ("swapped-lanes", f"{FADD_8H} v1=3c004000 v2=3c003c00", "v0=40004200", "v0=42004000"),
    ("not-written", "a64 8b020020 x0=99 x1=1 x2=2", "x0=3", "x0=99"),
    ("upper-bits-kept", f"{FADD_H} v0=12345678 v1=3c00 v2=3c00", "v0=4000", "v0=12344000"),
    ("sign-extended", "a64 5f1ffc20 v1=b800", "v0=ffff", "v0=ffffffff"),  # fcvtzs h0, h1, #1 of -0.5
    ("flags-not-cumulative", f"{FADD_H} v1=3c00 v2=3c00 fpsr=10", "v0=4000 fpsr=10", "v0=4000 fpsr=0"),
]


@pytest.mark.parametrize("name, inputs, right, wrong", CASES, ids=[case[0] for case in CASES])
def test_diagnosis(name, inputs, right, wrong):
    report = check(f"{inputs} -> {right}\n{inputs} -> {wrong}\n")
    divergence, = report["divergences"]
    assert divergence["line"] == 2
    assert divergence["diagnoses"][0]["name"] == name


def test_a_value_that_no_mistake_gives_has_no_diagnosis():
    assert check(f"{FADD_H} v1=3c00 v2=3c00 -> v0=1234")["divergences"][0]["diagnoses"] == []


def test_the_report_on_a_trace_has_lanes_ulps_and_the_diagnosis():
    trace = """0 clk R q0 0000000000000000000000003c00bc02
               0 clk R q1 0000000000000000000000003c003c01
               1 clk IT (1) 00008000 4ea11c22 O EL1h_n : MOV v2.16b,v1.16b
               1 clk R q2 0000000000000000000000003c003c01
               2 clk IT (2) 00008004 0e420c20 O EL1h_n : FMLA v0.4h,v1.4h,v2.4h
               2 clk R q0 00000000000000000000000040000000
               """
    result = halfstep("check", "-", input=trace)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert lines[0] == "standard input:6: v0 differs at instruction 2: fmla v0.4h, v1.4h, v2.4h"
    assert "line 3 00008000 4ea11c22 mov v2.16b, v1.16b" in lines
    assert "v1 0000000000000000000000003c003c01 {1.001, 1}" in lines
    assert "0 0000 0 0010 9.5e-07 <- 16 ulp" in lines
    assert "1 4000 2 4000 2" in lines
    assert any(line.startswith("diagnosis [chained]") for line in lines)


def test_the_manual_has_its_examples_right_and_names_every_diagnosis(tmp_path):
    manual = (ROOT / "docs/traces.md").read_text()
    examples = re.findall(r"\$ cat (\S+)\n(.*?)\$ halfstep (.*?)\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == manual.count("```console")
    for name, trace, command, report in examples:
        (tmp_path / name).write_text(trace)
        assert halfstep(*command.split(), cwd=tmp_path).stdout == report
    assert set(re.findall(r"`([a-z0-9-]+)`", re.search(r"## Diagnoses(.*?)##", manual, re.DOTALL)[1])) == \
        {case[0] for case in CASES}
