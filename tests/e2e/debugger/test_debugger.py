"""The debugger's commands, in batches."""

import random
import re

import pytest
from debugging import batch, build_debuggee, debug, line_of, printed
from harness import ISAS, assemble, compile_c, halfstep


@pytest.fixture(scope="module", params=ISAS)
def program(request, tmp_path_factory):
    return build_debuggee(request.param, tmp_path_factory.mktemp("debuggee"))


@pytest.fixture(scope="module")
def a64(tmp_path_factory):
    """Not optimised, so its variables are on the stack."""
    return build_debuggee("a64", tmp_path_factory.mktemp("debuggee"), "-O0")


def source_lines(output):
    return [int(number) for number in re.findall(r"^(\d+)\t", output, re.M)]


VALUES = {
    "1 + 2 * 3 - 8 / 4 % 3": "5", "1 << 40 | 1": "1099511627777", "-7 / 2": "-3", "!0 && 2 > 1 ? 010 : 0b1": "8",
    "0 && *0": "0", "(u8)-1": "255", "(short)0x18000": "-32768", "sizeof(long) + sizeof squares": "48",
    "(f16)0.1 == 0.1": "1", "(f16)2049": "2048", "(f16)65520": "inf", "0x7c01.f16": "sNaN(0x1)",
    "(f16)1.00048828125000000000001": "1.001", "0x0001.f16": "6e-08 (subnormal)", "1.0 / 4": "0.25",
    "/x -1": "0xffffffffffffffff", "/t 10": "1010", "/c 65": "65 'A'", "/x tiny[0]": "0x3c00",
    "tiny": "{1, 1, 1, 0.0003, 1, 1, 1, 1}", "*tiny@2": "{1, 1}", "{u16}tiny": "15360", "&tiny[3] - tiny": "3",
    "tail": "{key = 7, low = 1, high = 2, next = 0x0}", "head.next->key + head.high": "24", "greeting[1]": "105 'i'",
    "$pc == main + ($pc - main)": "1", "$ + $1": "6",
}


def test_expressions(a64):
    output = debug(a64, "start", *(f"print {text}" for text in VALUES))
    assert dict(zip(VALUES, printed(output))) == VALUES


def test_setting_registers_lanes_and_memory(a64):
    output = debug(
        a64, "start", "set x1 = -1", "set $w1 = 5", "p/x x1", "set v0.8h = 1.5", "set v0.h[3] = 0x7e01", "p v0.4h",
        "set q1.s16 = {1, -2, counter + 3}", "p v1.s16", "set v2 = v1", "p q2", "set pstate.z = 1", "p pstate.z",
        "set *&counter = 0x1234", "x/2xb &counter", "set var head.low = 2", "p head.low * 100 + head.high",
        "set tiny[1] = 1.007", "p/x tiny[1]")
    assert printed(output) == [
        "0xffffffff00000005", "{1.5, 1.5, 1.5, qNaN(0x1)}", "{1, -2, 3, 0, 0, 0, 0, 0}",
        "0x000000000000000000000003fffe0001", "1", "217", "0x3c07"]
    assert "<counter>:\t0x34\t0x12\n" in output


@pytest.mark.parametrize("command, message", [
    ("brake main", "mean 'break'"), ("contineu", "did you mean 'continue'"), ("rev", "could be any of"),
    ("catch", "one of: fp, insn, exception"), ("catch fp under", "'under' is not one of"),
    ("break factorail", "did you mean 'factorial'"), ("break none.c:3", "no source file called 'none.c'"),
    ("break debuggee.c:999", "no code at or after line 999"), ("break fill if nothing", "'nothing'"),
    ("break fill if x0 = 1", "write '=='"), ("print 1 +", "expected a value"), ("print 1 / 0", "division by zero"),
    ("print r0", "AArch64 has no register called 'r0'"), ("print v0.h[8]", "from [0] to [7]"),
    ("print *8", "cannot access memory at address 0x8"), ("print " + "(" * 999, "nested more than 64"),
    ("print " + "1?" * 999, "nested more than 64"), ("set w0 = 1 << 32", "does not fit in 32 bits"),
    ("set 1 = 2", "only what is in a register"), ("delete 7", "no breakpoint has the number '7'"),
    ("reverse-stepi", "no history"), ("stepi -1", "negative"), ("x/4q 0", "'q' is not a format"),
    ("watch", "usage: watch EXPR"), ("source /", "Is a directory"),
], ids=lambda text: text[:24])
def test_a_failed_command_is_explained_and_fails_the_batch(a64, command, message):
    result = batch(a64, command, "print 1")
    assert (result.returncode, printed(result.stdout)) == (125, ["1"])
    assert message in result.stderr


def test_breakpoints_conditions_and_counts(program):
    output = debug(
        program, f"break debuggee.c:{line_of('store')} if i % 3 == 2", "tbreak factorial", "run", "p i", "c", "p i",
        "reverse-continue", "p i", "ignore 1 1", "c", "p i", "c", "p n", "info breakpoints", "c", "run", "p i")
    assert printed(output) == ["2", "5", "2", "8", "5", "2"]
    assert "Temporary breakpoint 2, factorial (n=5)" in output and "2    breakpoint" not in output
    assert "120\n[The program exited with code 3 after" in output


def test_commands_of_a_breakpoint(a64):
    output = debug(a64, "break factorial", "commands", "silent", r'printf "%d ", n', "continue", "print 9", "end",
                   "tbreak fill", "commands 2", "print count", "continue", "end", "info breakpoints", "run")
    assert "        silent\n" in output and re.search(r"\$1 = 10\n5\s+4\s+3\s+2\s+1 120\n\[The program exited", output)
    assert "has no `end`" in batch(a64, "break main", "commands").stderr


def test_stepping_by_line_in_both_directions(a64):
    output = debug(a64, f"break {line_of('first')}", "run", "next", "next", "reverse-next", "step", "p n",
                   "reverse-finish", "delete", "reverse-next 2", "until fill", "p count")
    first, second, third = map(line_of, ["first", "second", "third"])
    assert source_lines(output)[:7] == [first, second, third, second, line_of("recurse") - 2, second, first]
    assert printed(output) == ["5", "10"]


def test_recursion_does_not_confuse_finish_or_backtrace(program):
    output = debug(program, "break factorial if n == 3", "run", "backtrace", "delete", "finish", "finish")
    assert re.findall(r"^#\d+ +(?:\S+ in )?(\w+)", output, re.M)[:4] == ["factorial"] * 3 + ["main"]
    assert re.findall(r"Value returned is \$\d = (\d+)", output) == ["6", "24"]


def test_watchpoints(program):
    output = debug(program, "start", "watch counter if counter > 4", "c", "c", "rc", "delete", "watch squares", "c",
                   "delete", "rwatch tiny[3]", "c")
    changes = re.findall(r"Old value = (\d+)\nNew value = (\d+)", output)
    assert changes == [("4", "6"), ("6", "8"), ("8", "6"), ("0", "16")]
    assert "<squares+16>:\nOld" in output and "Read watchpoint 4: tiny[3]\nValue = 0.0003\n" in output


def test_last_write(program):
    output = debug(program, "run", "last-write squares[4]", "p i", "last-write counter", "p counter")
    assert printed(output) == ["4", "6"]
    result = batch(program, "start", "p $steps", "next", "last-write *(int *)main", "seek $1", "p $steps == $1")
    assert "nothing has written" in result.stderr and printed(result.stdout)[-1] == "1"


def test_catching_a_flag_that_is_already_set(program):
    output = debug(program, "catch fp underflow", "run", "p $steps", "c", "p $steps", "rc", "p $steps", "stepi")
    first, second, again = printed(output)
    assert first == again != second
    assert output.count("  lane 3 gives 0x0002 = 1e-07 (subnormal) and raises underflow, inexact\n") == 3
    assert len(re.findall(r"^=> .*[fv]mul", output, re.M)) == 3
    assert "raised   underflow in lane 3\n" in output


def test_replay_repeats_no_output(program):
    assert debug(program, "run", "reverse-continue", "continue").count("120\n") == 1
    assert debug(program, "run", "reverse-continue", "run").count("120\n") == 2


STEPS = """
    mov x1, #-2; adr x2, data; fmov v1.4h, #1.5; fadd v0.4h, v1.4h, v1.4h; stp x1, x1, [x2]; cmp x1, x1
    mov v0.h[1], wzr; mov x1, #-2; udf #0; .balign 16; data: .fill 16
"""


def test_each_step_shows_what_changed(tmp_path):
    output = re.sub(" +", " ", debug(assemble("a64", tmp_path, STEPS, "-Wl,-N"), "stepi 8", "rsi 3", "rsi"))
    for change in [" x1 0x0 -> 0xfffffffffffffffe (-2)\n", " v0.4h hex 0x4200 0x4200 0x4200 0x4200\n f16 3 3 3 3\n",
                   " stored 0x40000030 <data>: 0xfffffffffffffffe 0xfffffffffffffffe\n", "-> [ Z C ",
                   " was . 0x4200 . .", "(-2), as before\n", " restored 0x40000030 <data>: 0x0000000000000000 0x0"]:
        assert change in output


def test_a_loaded_q_register_is_shown_as_its_user_sees_it(tmp_path):
    text = "ldr q3, data; nop; fadd v0.8h, v3.8h, v3.8h; data: .fill 8, 2, 0x3e00"
    assert re.search(r"v3.8h +hex( +0x3e00){8}\n.*\n +f16( +1.5){8}\n", debug(assemble("a64", tmp_path, text), "stepi"))


def test_register_watches_and_instruction_catches_go_both_ways(tmp_path):
    output = debug(assemble("a64", tmp_path, STEPS, "-Wl,-N"), "watch v0.h[1]", "c", "p $steps", "c", "p $steps", "rc",
                   "p $steps", "delete", "catch insn f*", "rc", "p $steps", "rc", "p $steps", "c", "p $steps", "delete",
                   "c", "last-write x1", "p $steps")
    assert printed(output) == ["4", "7", "6", "3", "2", "3", "7"]
    assert "The guest cannot go on" in output


def test_exceptions_and_system_registers(tmp_path):
    text = "adr x0, vectors; msr vbar_el1, x0; svc #7; 1: b 1b; .balign 2048; vectors: .fill 0x200; eret"
    output = debug(assemble("a64", tmp_path, text), "catch exception svc", "run", "info registers esr_el1",
                   "translate $pc", "c", "rc")
    assert "taken at 0x40000008 <_start+8>: svc #0x7" in output and "EC=0x15 (SVC)" in output
    assert "MMU is off" in output and output.endswith("svc #0x7\n")


def test_a_watchpoint_sees_what_semihosting_writes(tmp_path):
    (tmp_path / "data").write_text("abcd")
    text = '#include <fcntl.h>\n#include <unistd.h>\nchar b[4]; int main(void) { read(open("data", 0), b, 4); }'
    output = debug(compile_c("a64", tmp_path, text), "start", "watch b[2]", "c", "delete", "c", "last-write b[1]",
                   cwd=tmp_path)
    assert "New value = 99 'c'" in output and "After  = 98 'b'" in output


def test_the_instruction_limit_and_displays(a64):
    output = debug(a64, "display $steps", "display/2xb &counter", "run", "rsi", flags=["--max-insns", "10"])
    assert "limit was reached" in output and re.findall(r"1: \$steps = (\d+)", output) == ["0", "10", "9"]
    assert output.count("2: x/2xb &counter\n") == 3


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_scripts_in_any_line_ends(a64, tmp_path, start, end):
    script = tmp_path / "script"
    script.write_bytes((start + end.join(["print 1", "# comment", "", " PRINT 2 ", "bad", "print 3"])).encode())
    result = batch(a64, flags=["-x", script])
    assert (result.returncode, printed(result.stdout)) == (125, ["1", "2"])
    assert f"{script}:5: 'bad'" in result.stderr


@pytest.mark.parametrize("content, message", [
    (b"source script", "nested more than 16"), ("p 1".encode("utf-16"), "UTF-16"), (b"p" * 99999, "at most 16383"),
], ids=["itself", "utf-16", "long"])
def test_unusable_scripts(a64, tmp_path, content, message):
    (tmp_path / "script").write_bytes(content)
    result = batch(a64, "source script", cwd=tmp_path)
    assert result.returncode == 125 and message in result.stderr


def test_commands_from_a_pipe(a64):
    result = halfstep("debug", a64, input="bad\nprint 4\n\nquit 9\nprint 5\n")
    assert (result.returncode, printed(result.stdout)) == (9, ["4"])
    assert "\033" not in result.stdout


def test_random_commands_never_crash(program):
    generator = random.Random(program.name)
    commands = ("p p/x p/f x/3xh x/2i x/s display undisplay set watch rwatch awatch lw b tb until d dis en cond ignore "
                "si ni s n c fin rsi rni rs rn rc reverse-finish seek start bt l disas translate explain help").split()
    commands += ["catch fp", "catch insn", "catch exception", "info r", "info locals", "info b", "info line"]
    words = ("0 1 2 -1 99 0x7c01 1e99 .5 main fill head tail.next tiny counter squares greeting i n $ $1 $steps pc sp "
             "s0 d1.f16 q0 q1.u8 cpsr.z ( ) [ ] { } * & + - / % << == = ? : , @ . -> ' (f16*) (char) sizeof if").split()
    lines = ["start"] + [generator.choice(commands) + " " + " ".join(generator.choices(words, k=generator.randrange(4)))
                         for _ in range(600)]
    result = halfstep("debug", program, input="\n".join(lines + ["quit 7"]), errors="replace")
    assert result.returncode == 7, result.stderr[-2000:]
