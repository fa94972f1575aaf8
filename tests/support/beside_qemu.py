"""Comparing a whole program's run with QEMU's."""

import os

from harness import halfstep, qemu

SETTINGS = {"HALFSTEP_PORTABLE": "1", "HALFSTEP_STITCH_THRESHOLD": "0"}


def assert_runs_as_on_qemu(program):
    """The program succeeds and prints the same on QEMU, on halfstep, and on halfstep with each setting."""
    expected = qemu(program)
    assert expected.returncode == 0 and expected.stdout, f"on QEMU: {expected}"
    native = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    for setting in [{}, *({name: value} for name, value in SETTINGS.items())]:
        result = halfstep("run", program, env=native | setting)
        assert (result.stdout, result.returncode) == (expected.stdout, 0), f"with {setting}: {result.stderr}"
    return expected.stdout
