"""Comparing a whole program's run with QEMU's."""

import os

from harness import halfstep, qemu

SETTINGS = {"HALFSTEP_PORTABLE": "1", "HALFSTEP_STITCH_THRESHOLD": "0"}


def assert_runs_as_on_qemu(program):
    """The program succeeds and prints the same on QEMU, on halfstep, and with --interpret or any of the settings."""
    expected = qemu(program)
    assert expected.returncode == 0 and expected.stdout, f"on QEMU: {expected}"
    native = {name: value for name, value in os.environ.items() if name not in SETTINGS}
    runs = [([], {}), (["--interpret"], {}), *(([], {name: value}) for name, value in SETTINGS.items())]
    for options, setting in runs:
        result = halfstep("run", *options, program, env=native | setting)
        assert (result.stdout, result.returncode) == (expected.stdout, 0), f"{options} {setting}: {result.stderr}"
    return expected.stdout
