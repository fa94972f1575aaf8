"""The variables of callers, watchpoints that end with their frames, and stepping over long loops."""

import re

import pytest
from debugging import batch, debug, printed
from harness import ISAS, compile_c

SOURCE = r"""#define NOINLINE __attribute__((noipa))
typedef struct point { float x; enum colour { RED = -1, GREEN = 5 } colour; _Bool is_set; } point_t;
point_t points[2] = {{1.5, GREEN, 1}, {2, RED, 0}};
int unused[9] __attribute__((section(".data.unused")));
const char *volatile title = "dots";
volatile int sink;
NOINLINE void leaf(int *out) { *out += 1; }
NOINLINE float inner(int count, float scale)
{
    int cell = 100;
    leaf(&cell);
    leaf(&cell);
    return cell * count * scale;
}
NOINLINE float outer(int depth, float bias, int step)
{
    float sum = depth ? outer(depth - 1, bias + 1, step + 2) : inner(7, 0.25f);
    return sum * bias + (sink = depth) + (sink = step);
}
NOINLINE void spin(int rounds)
{
    sink = 1;
    for (int i = 0; i < rounds; i++) { if (i & 1) sink += i; else leaf((int *)&sink); }
    sink = 2;
    for (int i = 0; i < rounds; i++)
        sink += i;
    sink = 3;
}
int main(void)
{
    sink = outer(2, 0.5f, 3) + points[sink].x + *title;
    spin(300000);
    return 0;
}
"""


@pytest.fixture(scope="module", params=[(isa, level) for isa in ISAS for level in ("-O0", "-O2")], ids="".join)
def program(request, tmp_path_factory):
    isa, level = request.param
    return compile_c(isa, tmp_path_factory.mktemp("frames"), SOURCE, level)


def test_callers_have_their_own_variables(program):
    output = debug(program, "break leaf", "run", "backtrace 5", "up", "p cell", "up 2", "p bias", "set var step = 9",
                   "down", "p step", "frame 3", "p step", "info frame", "stepi", "frame")
    assert re.findall(r"^#\d +\S+ in (.*) at", output, re.M)[:4] == [
        "inner (count=7, scale=0.25)", "outer (depth=0, bias=2.5, step=7)", "outer (depth=1, bias=1.5, step=5)",
        "outer (depth=2, bias=0.5, step=3)"]
    assert printed(output) == ["100", "1.5", "7", "9"]
    assert re.findall(r"^#(\d)", output, re.M)[-1] == "0"


def test_registers_that_only_some_paths_save(tmp_path):
    """With no call-frame information. GCC saves registers after the test, on the path that needs them."""
    text = r"""volatile long sink;
        __attribute__((noipa)) void stop(void) {}
        __attribute__((noipa)) long middle(long n)
        {
            stop();
            if (__builtin_expect(sink, 1))
                return 1;
            long a = sink + 5, b = sink + 6, c = sink + 7;
            stop();
            return (sink = a) + (sink = b) + (sink = c);
        }
        __attribute__((noipa)) long top(long x, long y, long z) { middle(0); sink = x; sink = y; return sink = z; }
        int main(void) { top(11, 12, 13); top(21, 22, 23); }"""
    output = debug(compile_c("a64", tmp_path, text), "break stop", "run", "bt", "c", "bt", "c", "bt")
    assert re.findall(r"in top \((.*)\)", output) == ["x=11, y=12, z=13"] * 2 + ["x=21, y=22, z=23"]


@pytest.mark.parametrize("isa", ISAS)
def test_inlined_code_belongs_to_the_function_around_it(tmp_path, isa):
    """GCC keeps `rounds` in a register that a call need not preserve, since it knows that this one does."""
    text = """#include <arm_neon.h>
        volatile float16x8_t data;
        __attribute__((noinline)) static void square(int index)
        {
            float16x8_t x = data;
            data = vmulq_f16(x, x);
            *(volatile int *)&data = index;
        }
        __attribute__((noipa)) void repeat(int rounds) { for (int i = 0; i < rounds; i++) square(i); }
        int main(void) { repeat(3); }"""
    output = debug(compile_c(isa, tmp_path, text), "catch insn ?mul*", "run", "c", "p index", "up", "p rounds")
    assert "square (index=1) at" in output and "guest.c:6\n" in output and "arm_neon" not in output
    assert printed(output) == ["1", "3"]


def test_finish_leaves_the_selected_frame(program):
    output = debug(program, "break leaf", "run", "clear leaf", "up 2", "finish", "p depth")
    assert printed(output) == ["1"] and f"Value returned is $1 = {102 * 7 * 0.25 * 2.5 + 7:g}" in output


def test_the_ends_of_the_chain(program):
    result = batch(program, "break leaf", "run", "down", "up 99", "up", "frame 99", "backtrace full 2", "backtrace -1")
    assert re.findall(r"(\w+)most frame", result.stderr) == ["inner", "outer", "outer"]
    assert "        cell = 100\n(More stack frames follow...)\n#" in result.stdout


@pytest.mark.parametrize("watched, changes", [("cell", ["101", "102"]), ("cell * 2 if cell > 101", ["204"])])
def test_a_watchpoint_ends_with_its_frame(program, watched, changes):
    output = debug(program, "tbreak leaf", "run", "up", f"watch {watched}", *["c"] * (len(changes) + 1), "info break")
    assert re.findall(r"New value = (\d+)", output) == changes
    assert re.search(r"Watchpoint 2 is deleted.*\nouter \(depth=0", output) and "No breakpoints" in output


@pytest.mark.parametrize("leaving", [["rc", "rc"], ["seek $steps + 2000"], ["run"]], ids=" ".join)
def test_a_watchpoint_ends_however_its_frame_is_left(program, leaving):
    output = debug(program, "tbreak leaf", "run", "up", "watch cell", "watch -l cell if 0", "tbreak main", *leaving,
                   "info break")
    assert "Watchpoint 2 is deleted" in output and re.findall(r"^(\d) +watchpoint", output, re.M) == ["3"]


def test_long_loops_are_stepped_over_exactly(program):
    """Breakpoints, which do not depend on stepping, say where the lines begin."""
    marks = printed(debug(program, "break 24", "break 27", "run", "p $steps", "c", "p $steps"))
    output = debug(program, "break 22", "run", "delete", "next", "p $steps", "next", "p $steps", "reverse-next",
                   "p $steps", "until 26", *["until", "p $steps"] * 3)
    start, after, again, *later = printed(output)
    assert (after, again) == (marks[0], start) and marks[1] in later


def test_the_programs_own_types(program):
    values = {"points[0]": "{x = 1.5, colour = GREEN, is_set = true}", "points[1].colour == RED": "1",
              "/d GREEN": "5", "(enum colour)6": "6", "sizeof(point_t) == sizeof *points": "1",
              "((struct point *)points)[1].is_set": "false", "unused": "<optimized out>"}
    assert printed(debug(program, "start", *(f"print {text}" for text in values))) == list(values.values())


def test_a_function_pointer_is_named_without_its_thumb_bit(program):
    assert printed(debug(program, "print/a (long)leaf | 1"))[0].endswith(" <leaf>")


def test_printf_and_variables_of_ones_own(program):
    output = debug(program, "start", "set $n = -3", "set $n = $n * 2", "set $p = &points[1]",
                   r'printf "%4d|%-5s|%.2f|%#x|%c%%\n", $n, title, $p->x, (char)$n, 65')
    assert output.endswith("  -6|dots |2.00|0xfa|A%\n")
    result = batch(program, 'printf "a%d"', 'printf "a", 1', 'printf "%n", 1', "printf a", 'printf "%', 'printf "%"',
                   "set $x99 = 1")
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 7)
