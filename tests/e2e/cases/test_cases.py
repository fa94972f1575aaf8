"""Guest programs whose right output is on file.

NAME.c is built for each instruction set that has a file NAME.ISA.out, which holds what the program must print and
then its exit status. Those files follow the architecture, from which QEMU sometimes departs, so do not regenerate one
from a run without reading it against the Arm manual.
"""

import os
from pathlib import Path

import pytest

from harness import compile_guest, halfstep, harshest_start_up

FOLDER = Path(__file__).parent
OUTPUTS = sorted(FOLDER.glob("*/*.out"))


def source_of(output):
    return output.with_suffix("").with_suffix(".c")


@pytest.mark.parametrize("output", OUTPUTS, ids=lambda output: f"{output.parent.name}/{output.stem}")
def test_case(output, tmp_path):
    isa = output.suffixes[0].lstrip(".")
    compile_guest(isa, tmp_path / "case.elf", "-O2", source_of(output), *harshest_start_up(isa))
    # A plain run is in blocks, and a traced one takes every step on the slow path.
    for options in [], ["--trace", os.devnull]:
        result = halfstep("run", *options, "case.elf", cwd=tmp_path)
        assert f"{result.stdout}exit {result.returncode}\n" == output.read_text(), f"{options}: {result.stderr}"


def test_every_program_has_an_output():
    assert OUTPUTS and set(FOLDER.glob("*/*.c")) == set(map(source_of, OUTPUTS))
