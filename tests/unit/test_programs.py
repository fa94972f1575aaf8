"""Runs each cmocka program in this folder."""

import platform

import pytest

from harness import BUILD, ROOT, must_run

PROGRAMS = sorted(path.stem for path in (ROOT / "tests/unit").glob("test_*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_unit(name):
    if name.endswith("_avx2") and platform.machine() != "x86_64":
        pytest.skip("the host SIMD paths are for x86-64")
    must_run(BUILD / "tests/unit" / name, timeout=600)
