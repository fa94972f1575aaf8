"""No output costs the user a file, and no signal leaves anything behind."""

import bz2
import gzip
import lzma
import os
import resource
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest

from gdb_sessions import serving
from harness import BUILD, HALFSTEP, halfstep, run
from traces import program, record

NEEDS_VIEWER = pytest.mark.skipif(not (BUILD / "halfstep-viewer.so").exists(), reason="the viewer was not built")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    says = program("a64", folder, "mov x1, #0x9000000; mov w0, #'!'; str w0, [x1]", name="says")
    # The host writes a line of trace for each instruction, so this one spends its time waiting for input.
    waits = program("a64", folder, "mov x0, #7; hlt #0xf000", name="waits")
    endless = program("a64", folder, "1: add x0, x0, #1; b 1b", name="endless")
    return {"says": says, "waits": waits, "endless": endless, "trace": record(says)}


@pytest.fixture
def folder(tmp_path, built):
    (tmp_path / "suite").mkdir()
    for name in "a.elf", "b.elf", "suite/c.elf", "suite/d.elf":
        shutil.copy(built["says"], tmp_path / name)
    for name in "golden", "other", "suite/d.tarmac":
        (tmp_path / name).write_text(built["trace"])
    for name, text in {"image": "\x1f\x20\x03", "script": "stepi\n", "suite/c.out": "!", "old": "old\n",
                       "tool": "#!/bin/sh\n", "vectors": "a64 8b020020 x1=1 x2=1 -> x0=2\n"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "tool").chmod(0o755)
    (tmp_path / "soft").symlink_to("image")
    (tmp_path / "loop").symlink_to("loop")
    os.link(tmp_path / "image", tmp_path / "hard")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def shell(command, folder):
    return run("bash", "-c", command, cwd=folder, env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen([HALFSTEP, *arguments], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("command, message", [
    ("test --junit *.elf", "a.elf: is an executable"),
    ("test --junit suite/c.out suite", "is an input"),
    ("test --shard 1/2 --junit ./suite/d.tarmac suite", "is the same file as the input suite/d.tarmac"),
    ("check --junit golden golden", "is an input"),
    ("check --junit golden - < golden", "is the same file as the input /dev/stdin"),
    ("check --junit golden other", "holds a trace"),
    ("check --junit vectors golden", "holds a trace or test vectors"),
    ("check --junit image --load image@0x50000000 golden", "is an input"),
    ("run --trace soft --load image@0x40000000", "is the same file as the input image"),
    ("run --trace hard --load soft@0x40000000", "is the same file as the input soft"),
    ("run --trace /dev/fd/3 --load image@0x40000000 3>>image", "is the same file as the input image"),
    ("run --trace a.elf b.elf", "is an executable"),
    ("run --trace tool b.elf", "is an executable"),
    ("run --trace old a.elf >> old", "is already being written"),
    ("run --trace loop a.elf", "Too many levels of symbolic links"),
    ("run --trace suite a.elf", "Is a directory"),
    ("run --trace t.xz a.elf", ">(xz > FILE)"),
    ("run --trace t.ZST a.elf", ">(zstd > FILE)"),
    ("test --junit missing/report suite", "missing/report: No such file"),
    pytest.param("debug --batch -ex 'view save a.elf' a.elf", "is an input", marks=NEEDS_VIEWER),
    pytest.param("debug --batch -ex 'view save script' -x script a.elf", "is an input", marks=NEEDS_VIEWER),
    pytest.param("debug --batch -ex 'source script' -ex 'view save script' a.elf", "is an input", marks=NEEDS_VIEWER),
    # These never start to run.
    ("run --trace old --gdb missing/socket a.elf", "--gdb missing/socket"),
    ("run --trace new --gdb missing/socket a.elf", "--gdb missing/socket"),
    ("run --trace old --trace-from nowhere a.elf", "is not a symbol"),
    ("test --junit old missing", "missing: No such file"),
])
def test_a_refusal_changes_no_file(folder, command, message):
    before = contents(folder)
    result = shell(f"halfstep {command}", folder)
    assert result.returncode == 125 and message in result.stderr
    assert "ok 1" not in result.stdout and contents(folder) == before


@pytest.mark.parametrize("command", ["run a.elf --trace", "check golden --junit", "test a.elf --junit"])
@pytest.mark.parametrize("way", ["/dev/stdout | cat > got", "/dev/stdout > got", "/dev/fd/5 5> got", "got",
                                 ">(cat > got); wait $!", "fifo & cat fifo > got; wait $!", "links/dangling",
                                 "got.GZ; zcat < got.GZ > got", "/dev/null; echo none > got"])
def test_every_kind_of_destination(folder, built, command, way):
    os.mkfifo(folder / "fifo")
    (folder / "links").mkdir()
    (folder / "links/dangling").symlink_to("../got")
    assert shell(f"set -e -o pipefail; halfstep {command} {way}", folder).returncode == 0
    got = (folder / "got").read_text()
    if "null" in way:
        assert Path("/dev/null").is_char_device()
    elif "trace" in command:
        assert got.replace("!", "") == built["trace"]
    else:
        assert ElementTree.fromstring(got[got.index("<?xml"):]).find("testsuite").get("failures") == "0"
    assert (folder / "links/dangling").is_symlink() and (folder / "fifo").is_fifo()


def test_a_report_replaces_an_earlier_one_and_keeps_its_mode(folder):
    (folder / "golden").write_text((folder / "golden").read_text().replace("R X0 0000000000000021", "R X0 22"))
    (folder / "old").chmod(0o640)
    for _ in range(2):  # the first report quotes the trace
        assert halfstep("check", "--junit", "old", "golden", cwd=folder).returncode == 1
    assert (folder / "old").stat().st_mode & 0o777 == 0o640


def test_a_report_that_cannot_be_finished_is_not_left(folder):
    result = halfstep("test", "--junit", "old", "a.elf", cwd=folder,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert result.returncode == 125 and "File too large" in result.stderr and not (folder / "old").exists()


def test_a_second_writer_is_refused_and_a_killed_trace_is_cut_off(folder, built):
    (folder / "link").symlink_to("trace")
    with started("run", "--trace", "trace", built["waits"], cwd=folder) as first:
        wait_until(lambda: (folder / "trace").exists() and (folder / "trace").stat().st_size)
        os.link(folder / "trace", folder / "twin")
        for second in "run a.elf --trace trace", "run a.elf --trace twin", "test a.elf --junit link":
            result = halfstep(*second.split(), cwd=folder)
            assert result.returncode == 125 and "is already being written" in result.stderr
        assert first.poll() is None
    assert halfstep("check", folder / "trace").returncode == 125
    assert halfstep("run", "--trace", "trace", "a.elf", cwd=folder).returncode == 0


def children_of(process):
    return [int(word) for word in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_suite_leaves_no_worker_draft_or_report(folder, built, number):
    shutil.copy(built["endless"], folder / "suite/d.elf")
    before = contents(folder)
    with started("test", "--update", "--junit", "old", "suite/d.elf", cwd=folder) as suite:
        wait_until(lambda: children_of(suite))
        worker, = children_of(suite)
        # The old report has gone, but its name is still taken.
        assert "is already being written" in halfstep("check", "--junit", "old", "golden", cwd=folder).stderr
        suite.send_signal(number)
        assert suite.wait() == -number
    wait_until(lambda: has_ended(worker))
    del before[folder / "old"]
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
def test_a_signal_removes_the_gdb_socket_and_spares_an_earlier_trace(folder, name):
    before = contents(folder)
    inherited = signal.signal(signal.Signals[name], signal.SIG_DFL)  # halfstep leaves an ignored signal ignored
    with serving(folder / "a.elf", "--trace", folder / "old", place=folder / "socket") as server:
        signal.signal(signal.Signals[name], inherited)
        resource.prlimit(server.process.pid, resource.RLIMIT_CORE, (0, 0))
        assert (folder / "socket").is_socket()
        server.process.send_signal(signal.Signals[name])
        assert server.finish()[0] == -signal.Signals[name]
    assert contents(folder) == before


def test_update_follows_links_and_lets_no_program_speak_for_another(folder):
    (folder / "suite/c.out").unlink()
    for name in "c.out", "d.out":
        (folder / "suite" / name).symlink_to("../old")
    result = halfstep("test", "--update", "suite", cwd=folder)
    assert result.returncode == 1 and "is the same file as the input" in result.stdout
    assert (folder / "old").read_text() == "old\n"
    assert halfstep("test", "--update", "suite/c.elf", cwd=folder).returncode == 0
    assert (folder / "old").read_text() == "!" and (folder / "suite/c.out").is_symlink()
    assert halfstep("test", "--update", "suite", cwd=folder).returncode == 0


@pytest.mark.parametrize("ending, pack, message", [
    (".tarmac.xz", lzma.compress, "xzcat"),
    (".TARMAC.BZ2", lambda text: bz2.compress(text, 1), "bzcat"),
    (".tarmac.lzma", lambda text: lzma.compress(text, lzma.FORMAT_ALONE), "lzcat"),
    (".tarmac.zst", lambda text: b"\x28\xb5\x2f\xfd" + text, "zstdcat"),
    (".tarmac.gz.xz", lambda text: lzma.compress(gzip.compress(text)), "xzcat"),
    (".tarmac.xz", bytes, "differs from"),
    (".Tarmac", bytes, "differs from"),
    (".tarmac.GZ", gzip.compress, "differs from"),
    (".OUT", bytes, "the output differs from"),
    (".out.gz", gzip.compress, "expected: Tarmac"),
    (".out.xz", lzma.compress, "xzcat"),
])
def test_no_expected_file_is_passed_over(folder, built, ending, pack, message):
    wrong = built["trace"].replace("R X0 0000000000000021", "R X0 0000000000000022")
    (folder / f"a{ending}").write_bytes(pack(wrong.encode()))
    result = halfstep("test", "a.elf", cwd=folder)
    assert result.returncode == 1 and f"a{ending}" in result.stdout and message in result.stdout
    if "cat" in message:
        result = halfstep("check", f"a{ending}", cwd=folder)
        assert result.returncode == 125 and f"pipe it from {message}" in result.stderr
    is_writable = not ending.lower().endswith((".xz", ".bz2", ".lzma", ".zst"))
    assert (halfstep("test", "--update", "a.elf", cwd=folder).returncode == 0) == is_writable
    assert (halfstep("test", "a.elf", cwd=folder).returncode == 0) == is_writable
