"""Installing halfstep, and using the installed copy as someone without the checkout would."""

import os

import pytest

from harness import BUILD, ROOT, compile_c, must_run

plain_run_only = pytest.mark.skipif("HALFSTEP_SANITIZED" in os.environ, reason="a sanitized build is never installed")

# Nothing that the make around the tests was given may reach the ones that they start.
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BUILD", "PREFIX", "DESTDIR")}


def make(folder, *arguments, env=ENVIRONMENT, **options):
    return must_run("make", "-s", "-C", folder, *arguments, env=env, timeout=1200, **options)


def make_here(*arguments, **options):
    """Use what has been built as it is, because other tests are running it."""
    return make(ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", "--assume-old=all", *arguments, **options)


def environment_for(prefix):
    return {**ENVIRONMENT, "PATH": f"{prefix}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": f"{prefix}/lib",
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


def assert_runs_a_program(prefix, folder):
    text = '#include <stdio.h>\nint main(void) { volatile _Float16 x = 1.5; printf("%d\\n", (int)(x * x * 4)); }'
    program = compile_c("a64", folder, text)
    assert must_run(prefix / "bin/halfstep", program.name, cwd=folder).stdout == "9\n"
