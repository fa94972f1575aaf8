"""The cases in ../shared/cases: C programs, each with the output it must give in each instruction set."""

import re

import pytest

from harness import ROOT, compile_guest, halfstep, shared

CASES = ROOT.parent / "shared/cases"


def header(source, key):
    match = re.search(rf"^// {key}: (.*)", source.read_text(), re.MULTILINE)
    return match[1].split() if match else []


def all_cases():
    cases = [pytest.param(source.relative_to(CASES), isa, id=f"{source.parent.name}/{source.stem}.{isa}")
             for source in sorted(CASES.glob("*/*.c")) for isa in header(source, "isa")]
    return cases or [pytest.param("", "", id="none")]


@pytest.mark.parametrize("case, isa", all_cases())
def test_case(case, isa, tmp_path):
    source = shared("cases") / case
    compile_guest(isa, tmp_path / "case.elf", "-O2", source, *header(source, "flags"))
    result = halfstep("run", "case.elf", cwd=tmp_path)
    expected = source.with_suffix(f".{isa}.out").read_text()
    assert f"{result.stdout}exit {result.returncode}\n" == expected, result.stderr
