"""halfstep test."""

import gzip
import os
import re
import shutil
from xml.etree import ElementTree

import pytest

from harness import BUILD, ROOT, assemble, halfstep, run
from traces import program, record

SAYS = 'mov x0, #4; adr x1, 1f; hlt #0xf000; b 2f; 1: .asciz "{}"; .balign 4; 2:'
FAILS = "mov x0, #0x18; adr x1, 3f; hlt #0xf000; .balign 8; 3: .quad 0x20026, 3"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    return {"hello": program("a64", folder, SAYS.format(r"one\ntwo\n"), name="hello"),
            "thumb": program("t32", folder, name="thumb"),
            "fails": assemble("a64", folder, SAYS.format(r"\nok 9\n</failure>\033\377") + FAILS, name="fails"),
            "endless": assemble("a64", folder, "1: add x0, x0, #1; b 1b", name="endless")}


@pytest.fixture
def suite(tmp_path, built):
    def make(**names):
        for name, source in names.items():
            path = tmp_path / "suite" / f"{name.replace('__', '/')}.elf"
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(built[source], path)
        return tmp_path / "suite"
    return make


def verdicts(result):
    return {name: not failed for failed, name in re.findall(r"^(not )?ok \d+ - .*/(.*)\.elf$", result.stdout, re.M)}


def test_programs_pass_or_fail_by_status_output_and_trace(suite, built, tmp_path):
    folder = suite(a="hello", b="hello", c="hello", deep__d="thumb", e="thumb", f="fails", g="hello")
    (folder / "a.out").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n\r\n")
    (folder / "b.out").write_text("one\nthree\n")
    (folder / "c.out").write_text("one\n")
    trace = record(built["thumb"])
    (folder / "deep/d.tarmac.gz").write_bytes(gzip.compress(trace.encode()))
    (folder / "e.tarmac").write_text(trace.replace("R r3 0000004d", "R r3 0000004e"))
    (folder / "h.elf").write_text("damaged")
    (folder / "notes.txt").write_text("not a program")
    result = halfstep("test", "-j", "3", "--junit", tmp_path / "out.xml", folder)
    assert result.returncode == 1 and result.stdout.startswith("TAP version 13\n1..8\nok 1 - ")
    assert list(verdicts(result).items()) == [("a", True), ("b", False), ("c", False), ("d", True), ("e", False),
                                              ("f", False), ("g", True), ("h", False)]
    for expected in ("b.out:2\n#   expected: three\n#        got: two\n", "#   r3 differs from ", "#   exit status 3\n",
                     "#   ok 9\n#   </failure>\\x1b\\xff\n", "# 3 passed, 5 failed\n"):
        assert expected in result.stdout
    xml = ElementTree.parse(tmp_path / "out.xml").find("testsuite")
    assert [xml.get(key) for key in ("tests", "failures", "errors")] == ["8", "4", "1"]
    assert "</failure>" in xml[5].find("failure").text
    assert halfstep("test", "-j1", folder).stdout == result.stdout
    assert halfstep("test", "--ignore", "r3", folder / "e.elf").returncode == 0


@pytest.mark.parametrize("limit, message", [(["--max-insns", "1000"], "reached the limit of 1000 instructions"),
                                            (["--timeout", "1"], "timed out after 1 s")])
def test_each_program_has_a_limit(suite, limit, message):
    result = halfstep("test", *limit, suite(a="endless", b="hello"))
    assert (result.returncode, verdicts(result)) == (1, {"a": False, "b": True})
    assert message in result.stdout and "<_start" in result.stdout


def test_update_records_what_is_there_and_never_a_failure(suite, built):
    folder = suite(a="hello", b="hello", c="thumb", d="fails")
    for stale in "b.out", "b.tarmac", "c.tarmac.gz", "d.out", "d.tarmac":
        (folder / stale).write_text("stale")
    assert verdicts(halfstep("test", "--update", folder)) == {"a": True, "b": True, "c": True, "d": False}
    assert (folder / "a.out").read_text() == (folder / "b.out").read_text() == "one\ntwo\n"
    assert gzip.decompress((folder / "c.tarmac.gz").read_bytes()).decode() == record(built["thumb"])
    assert (folder / "d.out").read_text() == (folder / "d.tarmac").read_text() == "stale"
    assert len(list(folder.iterdir())) == 10
    assert verdicts(halfstep("test", folder)) == {"a": True, "b": True, "c": True, "d": False}


def test_shards_split_the_suite_whatever_the_order_of_the_arguments(suite):
    folder = suite(**dict.fromkeys("abcde", "hello"))
    shards = [verdicts(halfstep("test", "--shard", f"{i}/3", folder)) for i in (1, 2, 3)]
    assert ["".join(shard) for shard in shards] == ["ad", "be", "c"]
    assert verdicts(halfstep("test", "--shard", "1/3", folder / "e.elf", folder)) == shards[0]
    empty = halfstep("test", "--shard", "6/6", folder)
    assert empty.returncode == 0 and "1..0" in empty.stdout


def test_coverage_lists_what_never_ran(suite):
    def unexecuted(folder):
        output = halfstep("test", "--coverage", folder).stdout
        names = re.findall(r"^# never executed: (.*)", output, re.M)
        executed, total = map(int, re.search(r"executed (\d+) of (\d+) table entries", output).groups())
        assert executed + len(names) == total
        return executed, set(names)

    few, without = unexecuted(suite(a="hello"))
    more, with_thumb = unexecuted(suite(b="thumb"))
    assert 3 <= few < more and any("vfm" in name for name in without - with_thumb)


@pytest.mark.parametrize("arguments, message", [
    ([], "needs a folder or a program"), (["."], "found no program"), (["missing"], "missing: No such file"),
    (["--shard", "0/2", "."], "--shard: 0 is not from 1 to 2"), (["--shard", "2", "."], "is not I/N"),
    (["-j", "0", "."], "-j: 0 is not from 1"),
])
def test_unusable_request(tmp_path, arguments, message):
    result = halfstep("test", *arguments, cwd=tmp_path)
    assert result.returncode == 125 and message in result.stderr


def documented(engine):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/suites.md").read_text(), re.S)
    return next(block for block in blocks if engine in block)


def shell(script, folder, **variables):
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": str(folder), **variables}
    return run("bash", "-e", "-c", script, cwd=folder, env=environment)


def test_the_documented_gnu_parallel_recipe(suite, tmp_path):
    suite(**dict.fromkeys("abcdefgh", "hello"))
    (tmp_path / "hosts").write_text("2/:\n")  # two jobs on this machine, without ssh
    assert shell(documented("--sshloginfile"), tmp_path).returncode == 0
    cases = [case for file in tmp_path.glob("results/*.xml") for case in ElementTree.parse(file).iter("testcase")]
    assert sorted(case.get("name") for case in cases) == [f"suite/{name}.elf" for name in "abcdefgh"]
    suite(i="fails")
    assert shell(documented("--sshloginfile"), tmp_path).returncode == 1


def test_the_documented_slurm_script(suite, tmp_path):
    suite(a="hello", b="hello", c="hello")
    result = shell(documented("#SBATCH"), tmp_path, SLURM_ARRAY_TASK_ID="2", SLURM_ARRAY_TASK_COUNT="2",
                   SLURM_CPUS_PER_TASK="1")
    assert (result.returncode, verdicts(result)) == (0, {"b": True})
