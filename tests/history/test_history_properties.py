"""Going back gives exactly the machine that a shorter run gives. properties.c holds the checks."""

import random

import pytest

from harness import BUILD, ROOT, compile_guest, must_run

ISAS = ["a64", "t32"]  # the T32 guest has A32 code too
PROPERTIES = ["back", "changes", "thinning", "forgetting", "search", "input", "snapshots"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("history")
    (path / "numbers").write_bytes(random.Random(1).randbytes(750))
    for isa in ISAS:
        compile_guest(isa, path / f"{isa}.elf", "-O2", ROOT / "tests/history/guest.c")
    return path


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("name", PROPERTIES)
def test_property(folder, name, isa):
    must_run(BUILD / "tests/history/properties", name, f"{isa}.elf", 1 + ISAS.index(isa), cwd=folder)
