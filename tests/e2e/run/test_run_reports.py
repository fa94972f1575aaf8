"""What `halfstep run` says when a guest cannot go on, and how it treats the standard streams."""

import os
import re
import signal
import subprocess

import pytest

from harness import HALFSTEP, ISAS, ROOT, assemble, compile_c, halfstep, must_run

NULL_STORE = """\
int *volatile target;
__attribute__((noinline)) void store(int value) { *target = value; }
__attribute__((noinline)) int middle(int value) { store(value); return value + 1; }
int main(void) { return middle(1) + 1; }
"""
UART = "mov x1, #0x09000000; mov w0, #'>'"
COUNT_FOREVER = "1: add x2, x2, #1; b 1b"


def report(*arguments, status=126, **options):
    result = halfstep("run", *arguments, **options)
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    return result.stderr


def start(program, **streams):
    streams.setdefault("stdout", subprocess.PIPE)
    return subprocess.Popen([HALFSTEP, program], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **streams)


@pytest.mark.parametrize("isa", ISAS)
def test_fault_gives_place_instruction_and_callers(isa, tmp_path):
    text = report(compile_c(isa, tmp_path, NULL_STORE))
    assert re.search(r"at +0x4\w+ <store\+0x\w+> at \S*guest.c:2\n +\w+  str ", text)
    assert re.search(r"reached from 0x4\w+ <middle\+0x\w+> at \S*guest.c:3\n +\w+  bl ", text)
    assert re.findall(r"called from +\w+ <(\w+)\+\w+> at \S*guest.c:(\d)", text) == [("middle", "3"), ("main", "4")]


def test_clang_line_tables_and_call_frames(tmp_path):
    (tmp_path / "guest.c").write_text(NULL_STORE)
    must_run("clang-19", "--target=aarch64-none-elf", "-O1", "-g", "-fomit-frame-pointer", "-nostdlib",
             "-fuse-ld=lld", "-Wl,-emain", "guest.c", "-o", "guest.elf", cwd=tmp_path)
    text = report(tmp_path / "guest.elf")
    assert re.findall(r"(?:  at|called from) +\w+ <(\w+)\+\w+> at guest.c:(\d)", text) == [
        ("store", "2"), ("middle", "3"), ("main", "4")]


def test_the_example_in_the_manual(tmp_path):
    manual = (ROOT / "docs/running.md").read_text()
    source, expected = re.search(r"```c\n(.*?)```.*?\$ halfstep crash.elf\n(.*?)```", manual, re.S).groups()
    (tmp_path / "crash.c").write_text(source)
    must_run(ROOT / "scripts/guest-cc", "a64", "-O1", "-g", "crash.c", "-o", "crash.elf", cwd=tmp_path)

    def shape(text):
        return [re.sub(r"\b(0x)?[0-9a-f]+\b| at \S+/\S+", "", line) for line in text.splitlines()]

    assert shape(report(tmp_path / "crash.elf")) == shape(expected)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("text, words", [("b .", "itself"), ("wfi", "WFI"), ("udf #0", "undefined")])
def test_dead_ends(isa, text, words, tmp_path):
    lines = report(assemble(isa, tmp_path, f"nop; here: {text}")).splitlines()
    assert words.lower() in lines[0].lower()
    assert "<here> at " in lines[1] and text.split()[0] in lines[2]


def test_wild_jump_says_where_it_came_from(tmp_path):
    text = report(assemble("a64", tmp_path, "mov x3, #0x70000000; jump: blr x3"))
    assert re.search(r"at +0x70000000\n +reached from 0x40000004 <jump> .*\n.*blr x3", text)


@pytest.mark.parametrize("specs, advice", [("picolibc", "--crt0=semihost"), ("nosys", "--specs=rdimon.specs")])
def test_main_returning_into_an_endless_loop_is_explained(specs, advice, tmp_path):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    must_run("arm-none-eabi-gcc", f"--specs={specs}.specs", "main.c", "-o", "main.elf", cwd=tmp_path)
    assert advice in report(tmp_path / "main.elf")


def test_raw_image_that_lacks_ram_is_told_of_the_option(tmp_path):
    (tmp_path / "image").write_bytes(bytes.fromhex("000000f9"))  # str x0, [x0]
    result = halfstep("run", "--load", f"{tmp_path}/image@0x80000")
    assert result.returncode == 126 and "--ram BASE:SIZE" in result.stderr


def test_linux_system_call_is_recognised(tmp_path):
    assert "Linux system call" in report(assemble("a64", tmp_path, "mov x8, #93; svc #0"))


def test_names_from_the_file_cannot_drive_the_terminal(tmp_path):
    program = assemble("a64", tmp_path, "nop; evil_name: udf #0", name="evil_file")
    program.write_bytes(program.read_bytes().replace(b"evil_", b"\x1b[2J\x9b"))
    assert re.search(r"<\?\[2J\?name> at \S*\?\[2J\?file.S", report(program))
    assert "<?[2J?name>:" in must_run(HALFSTEP, "disasm", program).stdout


def test_instruction_limit_is_exact(tmp_path):
    program = assemble("a64", tmp_path, COUNT_FOREVER)
    for limit, address in (0, "0x40000000"), (1001, "0x40000004"), (9_000_001, "0x40000004"):
        text = report("--max-insns", limit, "--stats", program, status=124)
        assert re.search(rf"limit was reached after {limit} instructions\n +at +{address} ", text)
        assert re.search(rf"^halfstep: {limit} instructions in \d+\.\d{{3}} s \(\d+\.\d MIPS\)$", text, re.M)


def test_test_runner_form_passes_arguments(tmp_path):
    text = "#include <stdio.h>\nint main(int n, char **v) { printf(\"%s %s\", v[n - 2], v[n - 1]); return 3; }"
    result = halfstep(compile_c("a64", tmp_path, text), "filter", "--stats")
    assert (result.stdout, result.stderr, result.returncode) == ("filter --stats", "", 3)


def test_output_comes_before_the_report(tmp_path):
    program = assemble("a64", tmp_path, f"{UART}; strb w0, [x1]; b .")
    result = subprocess.run([HALFSTEP, program], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, timeout=60)
    assert result.stdout.startswith(b">halfstep: ")


@pytest.mark.parametrize("rest", [COUNT_FOREVER, "1: mov x0, #7; hlt #0xf000; b 1b"], ids=["computing", "reading"])
def test_prompt_shows_and_interrupt_says_where(rest, tmp_path):
    with start(assemble("a64", tmp_path, f"{UART}; strb w0, [x1]; busy: {rest}")) as process:
        try:
            assert process.stdout.read(1) == ">"
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == -signal.SIGINT
        finally:
            process.kill()
        assert re.search(r"interrupted after \d+ instructions\n +at +\w+ <busy", process.stderr.read())


@pytest.mark.parametrize("rest", ["b 1b", "b ."], ids=["endless", "last words"])
def test_closed_pipe_is_an_error(rest, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with start(assemble("a64", tmp_path, f"{UART}; 1: strb w0, [x1]; {rest}"), stdout=writer) as process:
        os.close(writer)
        assert process.stderr.read() == "halfstep: cannot write to standard output: Broken pipe\n"
        assert process.wait() == 125
