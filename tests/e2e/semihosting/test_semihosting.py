"""Every semihosting call, and what keeps a hostile guest from harming the host."""

import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from harness import ISAS, assemble, compile_guest, halfstep

OPEN, CLOSE, WRITEC, WRITE0, WRITE, READ, READC, ISERROR, ISTTY, SEEK = range(1, 11)
FLEN, TMPNAM, REMOVE, RENAME, CLOCK, TIME, SYSTEM, ERRNO = range(0x0c, 0x14)
GET_CMDLINE, HEAPINFO, EXIT, EXIT_EXTENDED, ELAPSED, TICKFREQ = 0x15, 0x16, 0x18, 0x20, 0x30, 0x31
MODES = {"r": 0, "r+": 2, "w": 4, "w+": 6, "a": 8}
EPERM, ENOENT, E2BIG, EBADF, EACCES, EFAULT, EISDIR, EINVAL, EMFILE, ENOSPC = 1, 2, 7, 9, 13, 14, 21, 22, 24, 28
ENAMETOOLONG, ELOOP = 91, 92
APPLICATION_EXIT = 0x20026
NOWHERE, RAM_END = 0x70000000, 0x50000000
RESULT = re.compile(r"\{(x[0-9a-f]*|-?\d+)\}")


def name(path):
    return f"'{path} {len(str(path))}"


def opening(path, mode="r"):
    return f"{OPEN} '{path} {MODES[mode]} {len(str(path))}"


class Guest:
    def __init__(self, program, folder):
        self.program, self.folder, self.root = program, folder, folder / "root"
        self.root.mkdir()
        self.width = 8 if "a64" in program.name else 4

    def run(self, *lines, arguments=(), **options):
        script = self.folder / "script"
        script.write_text("".join(f"{line}\n" for line in lines))
        return halfstep("run", "--fs-root", self.root, "--load", f"{script}@0x4c000000", self.program, "--",
                        *arguments, **options)

    def __call__(self, *lines, **options):
        """The results of the calls. What they wrote to the console is left in self.console."""
        result = self.run(*lines, **options)
        assert (result.returncode, result.stderr) == (0, "")
        self.console = RESULT.sub("", result.stdout)
        return [bytes.fromhex(text[1:]) if text[0] == "x" else int(text) for text in RESULT.findall(result.stdout)]


@pytest.fixture(scope="module", params=ISAS)
def program(request, tmp_path_factory):
    output = tmp_path_factory.mktemp("semihosting") / f"calls.{request.param}.elf"
    return compile_guest(request.param, output, "-O1", "-D_DEFAULT_SOURCE",
                         Path(__file__).parent / "semihosting_calls.c")


@pytest.fixture
def guest(program, tmp_path):
    return Guest(program, tmp_path)


def test_console_output(guest):
    results = guest(f"{WRITEC} = 'ab", f"{WRITE0} = 'cd", opening(":tt", "w"), f"{WRITE} handle 'efg 2",
                    opening(":tt", "w+"), f"{WRITE} handle 'h 1", f"{ISTTY} handle", f"{FLEN} handle",
                    f"{SEEK} handle 0", f"{READ} handle buffer 1", f"{CLOSE} handle")
    assert guest.console == "acdefh"
    assert results[2:] == [3, 0, 4, 0, 1, 0, -1, 1, 0]


def test_standard_error_is_apart_but_keeps_its_place(guest):
    lines = [f"{WRITE} 1 'A 1", opening(":tt", "a"), f"{WRITE} handle 'B 1", f"{ISTTY} handle", f"{WRITE} 1 'C 1",
             f"{WRITE} 2 'D 1", f"{WRITE} 1 'E 1"]
    result = guest.run(*lines)
    assert (result.stdout, result.stderr) == ("A{0}{3}{0}{1}C{0}{0}E{0}", "BD")
    merged = guest.run(*lines, preexec_fn=lambda: os.dup2(1, 2)).stdout
    assert RESULT.sub("", merged) == "ABCDE"
    program = shutil.copy(guest.program, guest.folder / "both.elf")
    assert halfstep("test", "--update", "--load", f"{guest.folder}/script@0x4c000000", program).returncode == 0
    assert (guest.folder / "both.out").read_text() == merged


def test_console_input(guest):
    results = guest(READC, opening(":tt"), f"{READ} handle buffer 10", "show 3", f"{READ} handle buffer 10", READC,
                    input="abcd")
    assert results == [ord("a"), 3, 7, b"bcd", 10, -1]


def test_reading_on_after_the_end_of_input_stops_the_guest(guest):
    result = guest.run(*[READC] * 1001)
    assert result.returncode == 126 and "input has ended" in result.stderr
    assert result.stdout == "{-1}" * 1000


def test_features(guest):
    results = guest(opening(":semihosting-features"), f"{FLEN} handle", f"{ISTTY} handle", f"{READ} handle buffer 8",
                    "show 5", f"{SEEK} handle 4", f"{READ} handle buffer 1", "show 1", f"{SEEK} handle 99",
                    f"{READ} handle buffer 1", opening(":semihosting-features", "w"))
    assert results == [3, 5, 0, 3, b"SHFB\3", 0, 0, b"\3", 0, 1, -1]


def test_files(guest):
    results = guest(opening("f", "w+"), f"{WRITE} handle 'abcdef 6", f"{SEEK} handle 2", f"{WRITE} handle 'X 1",
                    f"{READ} handle buffer 8", "show 3", f"{FLEN} handle", f"{ISTTY} handle", f"{CLOSE} handle",
                    opening("f", "a"), f"{WRITE} handle 'gh 2", opening("f", "r+"), f"{WRITE} handle 'Y 1",
                    f"{RENAME} {name('f')} {name('g')}")
    assert results == [3, 0, 0, 0, 5, b"def", 6, 0, 0, 3, 0, 4, 0, 0]
    assert (guest.root / "g").read_text() == "YbXdefgh"
    assert guest(f"{REMOVE} {name('g')}", f"{REMOVE} {name('g')}", ERRNO, opening("g"), ERRNO) == [
        0, -1, ENOENT, -1, ENOENT]


def test_large_transfer(guest):
    contents = bytes(i % 251 for i in range(100_000))
    (guest.root / "in").write_bytes(contents)
    assert guest(opening("in"), f"{READ} handle buffer 100001", opening("out", "w"),
                 f"{WRITE} handle buffer 100000") == [3, 1, 4, 0]
    assert (guest.root / "out").read_bytes() == contents


def test_temporary_name(guest):
    assert guest(f"{TMPNAM} buffer 7 64", "show 17", f"{TMPNAM} buffer 7 16", f"{TMPNAM} buffer 256 64") == [
        0, b"halfstep-007.tmp\0", -1, -1]


def test_time_follows_the_instruction_count(guest):
    calls = [TICKFREQ, TIME, CLOCK, f"{ELAPSED} = buffer", "show 8", f"{ELAPSED} = buffer", "show 8"]
    results = guest(*calls)
    assert results[:3] == [10**9, 1704067200, 0]
    assert 0 < int.from_bytes(results[4], "little") < int.from_bytes(results[6], "little") < 10**6
    assert guest(*calls) == results


def test_command_line(guest):
    line = f'{guest.program} one "two words" --stats'.encode()
    assert guest(f"{GET_CMDLINE} buffer {len(line) + 1}", "block 1", f"show {len(line) + 1}",
                 f"{GET_CMDLINE} buffer {len(line)}", ERRNO, arguments=["one", "two words", "--stats"]) == [
        0, len(line), line + b"\0", -1, E2BIG]


def test_heap_lies_above_everything_loaded(guest):
    block = guest(f"{HEAPINFO} buffer", f"show {4 * guest.width}")[1]
    heap_base, heap_limit, stack_base, stack_limit = struct.unpack("<4Q" if guest.width == 8 else "<4I", block)
    assert 0x4c000000 < heap_base == stack_limit < 0x4c001000
    assert heap_limit == stack_base == RAM_END


def test_is_error(guest):
    assert guest(f"{ISERROR} 0", f"{ISERROR} 5", f"{ISERROR} -1") == [0, 0, 1]


def test_exit(guest):
    assert guest.run(f"{EXIT_EXTENDED} {APPLICATION_EXIT} 42").returncode == 42
    assert guest.run(f"{EXIT_EXTENDED} 0x20023 42").returncode == 1
    if guest.width == 8:
        assert guest.run(f"{EXIT} {APPLICATION_EXIT} 7").returncode == 7
    else:
        assert guest.run(f"{EXIT} = {APPLICATION_EXIT}", f"{EXIT} = 0").returncode == 0
        assert guest.run(f"{EXIT} = 0x20023").returncode == 1


@pytest.mark.parametrize("isa, trap", [("a32", "hlt #0xf000"), ("t32", "hlt #0x3c")])
def test_hlt_is_a_trap_in_aarch32_too(isa, trap, tmp_path):
    text = f"mov r0, #0x20; adr r1, 1f; {trap}; .balign 4; 1: .word {APPLICATION_EXIT}, 9"
    assert halfstep(assemble(isa, tmp_path, text)).returncode == 9


def test_impossible_calls_stop_the_guest(guest):
    for line, words in [("0x77", "semihosting operation 0x77"), (f"{EXIT_EXTENDED} = {NOWHERE}", "0x70000000")]:
        result = guest.run(line)
        assert result.returncode == 126 and words in result.stderr


def test_no_host_command_is_run(guest):
    marker = guest.folder / "marker"
    assert guest(f"{SYSTEM} {name(f'>{marker}')}", ERRNO) == [-1, EPERM]
    assert not marker.exists()


def test_wild_blocks(guest):
    for call in [OPEN, CLOSE, WRITEC, WRITE0, WRITE, READ, ISERROR, ISTTY, SEEK, FLEN, TMPNAM, REMOVE, RENAME,
                 GET_CMDLINE, HEAPINFO, ELAPSED]:
        assert guest(f"{call} = {NOWHERE}", ERRNO, f"{call} = -2") == [-1, EFAULT, -1], call


def test_wild_pointers_and_lengths(guest):
    (guest.root / "f").write_text("contents")
    cases = [
        (f"{WRITE} 1 {NOWHERE} 4", 4, EFAULT),
        (f"{WRITE} 1 {RAM_END - 2} 4", 4, EFAULT),
        (f"{WRITE} 1 buffer -1", -1, EFAULT),
        (f"{WRITE} 1 buffer 0x20000000", 0x20000000, EFAULT),
        (f"{WRITE} handle buffer 4", 4, EBADF),
        (f"{WRITE} -1 buffer 4", 4, EBADF),
        (f"{READ} handle 0x09000000 4", 4, EFAULT),
        (f"{READ} 99 buffer 4", 4, EBADF),
        (f"{CLOSE} 256", -1, EBADF),
        (f"{SEEK} handle -1", -1, EINVAL),
        (f"{GET_CMDLINE} {NOWHERE} 4096", -1, EFAULT),
        (f"{HEAPINFO} {NOWHERE}", -1, EFAULT),
        (f"{OPEN} 'f 12 1", -1, EINVAL),
        (f"{OPEN} 'f 0 -1", -1, ENAMETOOLONG),
        (f"{OPEN} {NOWHERE} 0 1", -1, EFAULT),
    ]
    for line, result, error in cases:
        assert guest(opening("f"), line, ERRNO) == [3, result, error], line
        assert guest.console == ""


def test_endless_opens(guest):
    (guest.root / "f").touch()
    results = guest(*[opening("f")] * 254, ERRNO, f"{CLOSE} 100", opening("f"), f"{CLOSE} 100")
    assert results == [*range(3, 256), -1, EMFILE, 0, 100, 0]


@pytest.mark.parametrize("program", ["a64"], indirect=True)
def test_endless_creation(guest):
    cycle = [opening("f", "w"), f"{CLOSE} handle", f"{REMOVE} {name('f')}"]
    assert guest(*cycle * 16384, opening("f", "w"), ERRNO)[-5:] == [3, 0, 0, -1, ENOSPC]


def test_a_file_cannot_grow_without_bound(guest):
    far = 2**40 if guest.width == 8 else 2**31 - 1
    writes = [line for _ in range(3) for line in (opening("f", "w"), f"{SEEK} handle {far}", f"{WRITE} handle 'a 1")]
    assert guest(*writes, ERRNO)[-2:] == [1, ENOSPC]
    assert (guest.root / "f").stat().st_size == 0


def test_paths_cannot_leave_the_root(guest):
    secret = guest.folder / "secret"
    secret.write_text("secret")
    (guest.root / "sub").mkdir()
    (guest.root / "mine").touch()
    (guest.root / "link").symlink_to("../secret")
    (guest.root / "absolute").symlink_to(secret)
    (guest.root / "up").symlink_to("..")
    (guest.root / "dangling").symlink_to("../made")
    paths = ["../secret", "sub/../../secret", secret, f"{guest.root}/../secret", "link", "absolute", "up/secret",
             "dangling", "../made", f"{guest.root}-twin"]
    for path in paths:
        calls = [opening(path), opening(path, "w"), f"{REMOVE} {name(path)}",
                 f"{RENAME} {name(path)} {name('taken')}", f"{RENAME} {name('mine')} {name(path)}"]
        assert guest(*[line for call in calls for line in (call, ERRNO)]) == [-1, EACCES] * len(calls), path
    assert secret.read_text() == "secret"
    assert sorted(os.listdir(guest.folder)) == ["root", "script", "secret"]


def test_paths_within_the_root(guest):
    (guest.root / "sub").mkdir()
    (guest.root / "sub/f").touch()
    (guest.root / "link").symlink_to("sub/f")
    paths = ["sub/f", "./sub/../sub//f", "link", guest.root.resolve() / "sub/f"]
    assert guest(*map(opening, paths)) == [3, 4, 5, 6]


def test_only_regular_files_can_be_used(guest):
    os.mkfifo(guest.root / "fifo")
    (guest.root / "sub").mkdir()
    (guest.root / "loop").symlink_to("loop")
    for path, error in [("fifo", EACCES), ("sub", EISDIR), ("loop", ELOOP)]:
        assert guest(opening(path), ERRNO, opening(path, "w"), ERRNO, f"{REMOVE} {name(path)}") == [
            -1, error, -1, error, -1]
    assert guest(f"{REMOVE} {name('..')}", f"{RENAME} {name('sub')} {name('other')}") == [-1, -1]
