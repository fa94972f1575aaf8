"""--pass-on and --fail-on."""

import re
import shutil
import subprocess

import pytest

from harness import HALFSTEP, assemble, halfstep

# It sends the text at 0x41000000 to the UART, where byte 1 stands for a pause, and then does as its ending says.
PRINTER = """mov x3, #0x41000000; mov x4, #0x9000000
    1: ldrb w5, [x3], #1; cbz w5, 3f; cmp w5, #1; b.eq 2f; str w5, [x4]; b 1b
    2: mov x6, #0x100000; 4: subs x6, x6, #1; b.ne 4b; b 1b
    3: """
EXIT = "mov x0, #0x18; adr x1, 5f; hlt #0xf000; .balign 8; 5: .quad 0x20026, {}"
ENDINGS = {"exits": EXIT.format(0), "fails": EXIT.format(3), "sticks": "b .",
           "polls": "5: ldr w0, [x4, #0x18]; mov x6, #1000; 6: subs x6, x6, #1; b.ne 6b; b 5b",
           "waits": "mov x0, #7; hlt #0xf000; b 3b",
           "complains": """mov x0, #5; adr x1, 5f; hlt #0xf000; b .
                           .balign 8; 5: .quad 2, 6f, 5; 6: .ascii "FAIL\\n" """}
BOTH = ["--pass-on", "^PASS$", "--fail-on", "^FAIL"]
MIB = 1 << 20


@pytest.fixture(scope="module")
def guests(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verdicts")
    return {name: assemble("a64", folder, PRINTER + ending, name=name) for name, ending in ENDINGS.items()}


def printing(folder, text):
    (folder / "text").write_text(text + "\0")
    return ["--load", f"{folder}/text@0x41000000"]


CASES = {
    "pass": ("fails", "one\nPASS\nFAIL\n", BOTH, 0),
    "fail": ("exits", "one\nFAIL 3\nPASS\n", BOTH, 1),
    "no match": ("exits", "PASSED\n", BOTH, 1),
    "no match, whatever the status": ("fails", "", BOTH, 1),
    "stuck": ("sticks", "one\n", BOTH, 126),
    "limit": ("polls", "one\n", [*BOTH, "--max-insns", "1000"], 124),
    "only --fail-on": ("exits", "fine\n", BOTH[2:], 0),
    "only --fail-on keeps the status": ("fails", "fine\n", BOTH[2:], 3),
    "both on one line": ("exits", "PASS 3 \1 FAIL 1\n", ["--pass-on", "PASS", "--fail-on", "FAIL"], 1),
    "repeated": ("fails", "OK\n", ["--pass-on", "^OK$", *BOTH], 0),
    "anchors in alternatives": ("exits", "no FAIL\nb a\n", ["--fail-on", "^FAIL|b$", "--fail-on", "^a"], 0),
    "CRLF": ("fails", "one\r\nPASS\r\r\n", BOTH, 0),
    "progress": ("fails", "10%\rPASS\n", BOTH, 0),
    "escapes": ("fails", "\x1b]0;FAIL\a\x1b]2;t\x1b\\\x1b[1;32mPA\x1b(B\x1b[?25lSS\x1b[0m\x1b7\b\n", BOTH, 0),
    "an escape that is cut short": ("exits", "\x1b]title\nFAIL\n", BOTH[2:], 1),
    "unfinished at exit": ("fails", "PASS", BOTH, 0),
    "unfinished when stuck": ("sticks", "FAIL", BOTH, 1),
    "prompt": ("polls", "boot\n=> ", ["--pass-on", "^=> $"], 0),
    "standard error": ("complains", "unfinished ", BOTH, 1),
    "long line": ("exits", "x" * (MIB - 2) + "FAIL" + "x" * 100 + "\n", ["--fail-on", ".*FAIL.*x$"], 1),
    "a long line has one start and end": ("exits", "a" + "x" * (MIB + 9) + "b\n", ["--fail-on", "^x|x$"], 0),
}


@pytest.mark.parametrize("case", CASES)
def test_verdict(guests, tmp_path, case):
    guest, text, options, status = CASES[case]
    result = halfstep("run", *printing(tmp_path, text), *options, guests[guest])
    assert result.returncode == status, result.stderr
    assert status != 1 or "-on" in result.stderr
    if len(text) < MIB:
        result = halfstep("test", *printing(tmp_path, text), *options, guests[guest])
        assert result.returncode == (status != 0), result.stdout


def test_a_prompt_is_judged_before_the_guest_waits_for_input(guests, tmp_path):
    command = [HALFSTEP, "run", *printing(tmp_path, "login: "), "--pass-on", "login: $", guests["waits"]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as guest:
        assert guest.wait(timeout=60) == 0 and guest.stdout.read() == b"login: "


def test_the_run_stops_at_an_exact_instruction(guests, tmp_path):
    def steps(text, *options):
        result = halfstep("run", "--stats", *printing(tmp_path, text), *BOTH, *options, guests["polls"])
        assert result.returncode == 0 and text.startswith(result.stdout) and "more" not in result.stdout
        return int(re.search(r"(\d+) instructions", result.stderr)[1])

    # Two instructions come first, and the store is the fifth of the six for each byte.
    assert steps("PASS\nmore") == steps("PASS\nmore", "--trace", tmp_path / "trace") == 2 + 4 * 6 + 5
    assert (tmp_path / "trace").read_text().endswith("simulation_stopped\n")
    assert steps("PASS") == steps("PASS", "--trace", tmp_path / "trace", "--trace-to", "9") == 2 + 3 * 6 + 4 + 10**7


def test_a_suite_records_and_compares_up_to_the_verdict(guests, tmp_path):
    shutil.copy(guests["polls"], tmp_path / "a.elf")
    for name in "a.out", "a.tarmac":
        (tmp_path / name).touch()
    options = [*printing(tmp_path, "one\nPASS\nmore\n"), *BOTH, tmp_path]
    assert halfstep("test", "--update", *options).returncode == 0
    assert (tmp_path / "a.out").read_text() == "one\nPASS\n"
    result = halfstep("test", *options)
    assert result.returncode == 0, result.stdout
    (tmp_path / "a.out").write_text("two\nPASS\n")
    assert "the output differs" in halfstep("test", *options).stdout


@pytest.mark.parametrize("options, message", [
    (["--pass-on", "a("], "--pass-on 'a(': Unmatched ("), (["--fail-on", "a)|b"], "Unmatched )"),
    (["--fail-on", r"\d+ failed"], "write [0-9]"), (["--pass-on", "PASS|"], "matches even an empty line"),
    (["--pass-on", "PASS", "--gdb", "0"], "cannot be used with --gdb"),
])
def test_unusable_request(guests, options, message):
    result = halfstep("run", *options, guests["exits"])
    assert result.returncode == 125 and message in result.stderr
