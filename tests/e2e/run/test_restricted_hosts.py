"""Where the host denies halfstep something that it needs, halfstep says so."""

import ctypes
import errno
import os
import resource
import struct

import pytest

from harness import compile_c, halfstep

OPENS = """#include <stdio.h>
int main(void) { return !fopen("data", "r") + !fopen("data", "r") + !!remove("missing"); }"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("restricted")
    (folder / "data").write_text("data")
    return compile_c("a64", folder, OPENS)


def block_openat2(error):
    """With a seccomp filter, as systemd's RestrictSUIDSGID does."""
    load_number, jump_if_equal, finish, openat2, fail, allow = 0x20, 0x15, 0x06, 437, 0x50000, 0x7fff0000
    set_no_new_privs, set_seccomp, filter_mode = 38, 22, 2
    steps = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, openat2), (finish, 0, 0, fail | error),
             (finish, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(set_no_new_privs, *map(ctypes.c_long, (1, 0, 0, 0))) == 0
    assert prctl(set_seccomp, ctypes.c_long(filter_mode), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


@pytest.mark.parametrize("error", [errno.ENOSYS, errno.EPERM])
def test_a_blocked_openat2_is_named_once(program, error):
    result = halfstep("run", program, cwd=program.parent)
    assert (result.returncode, result.stderr) == (1, "")
    result = halfstep("run", program, cwd=program.parent, preexec_fn=lambda: block_openat2(error))
    assert result.returncode == 3 and result.stderr.count(f"openat2 system call ({os.strerror(error)})") == 1


@pytest.mark.skipif("HALFSTEP_SANITIZED" in os.environ, reason="the sanitizers cannot start under such a limit")
@pytest.mark.parametrize("command", ["run {}", "run --ram 0x100000000:8G {}", "debug --batch {}", "test {}", "check -",
                                     "check --ignore tpidr_el0 -", "eval --isa a64 d503201f"])
def test_a_low_limit_on_address_space_is_named(program, command):
    limit = (4096 if "--ram" in command else 100) << 20
    result = halfstep(*command.format(program).split(), input="a64 8b020020 x1=1 x2=1 -> x0=2\n",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    assert result.returncode in (1, 125) and (result.stdout + result.stderr).count("ulimit -v") == 1


@pytest.mark.skipif("HALFSTEP_SANITIZED" in os.environ, reason="the sanitizers cannot start under such a limit")
@pytest.mark.parametrize("mebibytes, memory", [(700, "256M"), (2600, "2G"), (5120, "4G")])
def test_a_modest_limit_on_address_space_is_enough(program, mebibytes, memory):
    limit = mebibytes << 20
    result = halfstep("run", "--memory", memory, program,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    unlimited = halfstep("run", program)
    assert (result.returncode, result.stdout, result.stderr) == (unlimited.returncode, unlimited.stdout, "")
