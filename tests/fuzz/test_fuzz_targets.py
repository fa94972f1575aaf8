"""A short seeded run of each fuzz target, as part of `make test-sanitized`. `make fuzz` is the long one."""

import re

import pytest

from fuzzing import HERE, command
from harness import must_run

NAMES = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
RUNS = 1000


@pytest.mark.parametrize("name", NAMES)
def test_fuzz_target_runs_clean(name, tmp_path):
    arguments, environment = command(name, tmp_path)
    log = must_run(*arguments, "-seed=1", f"-runs={RUNS}", env=environment, timeout=600, errors="replace").stderr
    assert int(re.search(r"DONE +cov: (\d+)", log)[1]) > 500, "the inputs reach little of the code"
