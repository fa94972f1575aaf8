"""Includes point one way, and the library keeps to its promises."""

import os
import re

import pytest

from harness import BUILD, ROOT, must_run

FRONT_ENDS = ["sim/suite", "sim/cli", "sim/trace", "sim/debugger", "sim/gdb", "sim/viewer"]
LIBRARY = ["sim/core", "sim/debuginfo", "sim/devices", "sim/loader", "sim/semihosting"]
BELOW = ["sim/support", "sim/include", "isa", "decoder", "fp"]
MAY_INCLUDE = {
    "fp": ["fp"],
    "decoder": ["decoder", "fp/base.h"],
    "isa": ["isa", "decoder", "fp", "sim/include/halfstep/causes.h"],
    "sim/include": ["sim/include", "sim/support"],
    "sim/support": ["sim/support"],
    **{part: LIBRARY + BELOW for part in LIBRARY},
    **{front_end: [*FRONT_ENDS, "sim/support", "sim/include"] for front_end in FRONT_ENDS},
}


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_includes_point_one_way(layer):
    for source in (ROOT / layer).rglob("*.[ch]"):
        for name in re.findall(r'^#include "(.*)"', source.read_text(), re.M):
            places = [folder / name for folder in (source.parent, ROOT, ROOT / "sim/include")]
            found = next(place.resolve() for place in places if place.exists())
            assert any(found.is_relative_to(ROOT / allowed) for allowed in MAY_INCLUDE[layer]), f"{source}: {name}"


def test_library_never_prints_or_exits():
    used = set(must_run("nm", "-u", "--format=just-symbols", BUILD / "libhalfstep.a").stdout.split())
    assert "mmap" in used
    assert not used & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "abort", "readline", "system"}


@pytest.mark.skipif("HALFSTEP_SANITIZED" in os.environ, reason="the sanitizers add state of their own")
def test_library_has_no_global_state():
    symbols = must_run("objdump", "-t", BUILD / "libhalfstep.a").stdout
    assert not re.findall(r".* O \.(?:bss|data(?!\.rel\.ro)|tbss|tdata).*", symbols)
