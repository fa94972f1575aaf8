"""Comparing a whole program's run with QEMU's."""

import os

from harness import halfstep, qemu


def assert_runs_as_on_qemu(program):
    """The program succeeds and prints the same on QEMU, on the host SIMD paths and on the portable path."""
    expected = qemu(program)
    assert expected.returncode == 0 and expected.stdout, f"on QEMU: {expected}"
    native = {name: value for name, value in os.environ.items() if name != "HALFSTEP_PORTABLE"}
    for path, environment in ("host", native), ("portable", {**native, "HALFSTEP_PORTABLE": "1"}):
        result = halfstep("run", program, env=environment)
        assert (result.stdout, result.returncode) == (expected.stdout, 0), f"{path} path: {result.stderr}"
    return expected.stdout
