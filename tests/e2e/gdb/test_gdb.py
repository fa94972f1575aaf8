"""The GDB stub, with the real GDB."""

import re

import pexpect
import pytest

from gdb_sessions import TIMEOUT, serving
from harness import ISAS, ROOT, assemble, compile_c, compile_guest

SOURCE = r"""
#include <stdio.h>
volatile int total;
__attribute__((noipa)) _Float16 scale(_Float16 x, _Float16 y) { return x * y; }
__attribute__((noipa)) void add(int n) { total += n; }
int main(void)
{
    for (int i = 1; i <= 3; i++)
        add(i);
    printf("product %g\n", (double)scale(1.5, -2.25));
    return total;
}
"""


@pytest.fixture(scope="module", params=ISAS)
def program(request, tmp_path_factory):
    return compile_c(request.param, tmp_path_factory.mktemp("gdb"), SOURCE)


def values(output):
    return re.findall(r"^\$\d+ = (.*)$", output, re.M)


def test_breakpoints_halves_and_exit_status(program):
    if ".a64" in program.name:
        look = ["p $v0.h.f[0]", "p $h1.f", "set $v1.h.f[0] = 4", "p $s1.u & 0xffff", "p/x $sctlr_el1 & 1"]
    else:
        look = ["p $q0.f16[0]", "p $s1.f16", "set $d0.f16[2] = 4", "p $s1.u32 & 0xffff", "p/x $sctlr & 1"]
    with serving(program) as server:
        output = server.gdb(program, "break *scale", "continue", "backtrace", *look, "set var total = 42", "continue")
        assert values(output) == ["1.5", "-2.25", str(0x4400), "0x0"], output
        assert re.search(r"#1 .* in main", output) and "exited with code 052" in output, output
        assert "warning" not in output
        assert server.finish() == (42, "product 6\n", "")


def test_info_registers_is_short_and_the_monitor_has_the_rest(program):
    with serving(program) as server:
        timer = "cntfrq_el0" if ".a64" in program.name else "cntfrq"
        output = server.gdb(program, "info registers", f"monitor fields {timer}")
        assert "sctlr" in output and len(output.splitlines()) < 64, output
        assert re.search(r"^0x[0-9a-f]{7,8}$", output, re.M), output


def test_watchpoints_stop_next_to_the_access_both_ways(program):
    with serving(program) as server:
        output = server.gdb(program, "break main", "continue", "watch total", "continue", "continue", "x/i $pc",
                            "reverse-continue", "x/i $pc", "p total", "stepi", "p total", "reverse-stepi", "p total",
                            "reverse-continue", "p total", "delete", "rwatch total", "continue", "detach")
        changes = re.findall(r"Old value = (\d+)\nNew value = (\d+)", output)
        assert changes == [("0", "1"), ("1", "3"), ("3", "1"), ("1", "3"), ("3", "1"), ("1", "0")], output
        after, before = re.findall(r"^=> \S+ <add\+(\d+)>:\t(\w+)", output, re.M)
        assert before[1] == "str" and int(after[0]) - int(before[0]) in (2, 4), output
        assert values(output) == ["1", "3", "1", "0"] and "Value = 1" in output, output
        assert server.finish() == (6, "product -3.375\n", "")


def test_going_back_over_output_does_not_repeat_it(program):
    with serving(program) as server:
        output = server.gdb(program, "break exit", "continue", "break add", "reverse-continue", "p n",
                            "reverse-finish", "reverse-continue", "p n", "delete", "reverse-continue",
                            "monitor steps", "reverse-stepi", "continue")
        assert values(output) == ["3", "2"], output
        assert output.count("No more reverse-execution history") == 2 and "at step 0;" in output, output
        assert server.finish() == (6, "product -3.375\n", "")


def test_a_change_in_the_past_runs_the_rest_anew(program):
    with serving(program) as server:
        output = server.gdb(program, "break exit", "continue", "break *scale", "reverse-continue", "delete",
                            "call add(10)", "continue")
        assert server.finish() == (16, "product -3.375\n" * 2, ""), output


def test_load_replaces_the_program(program, tmp_path):
    other = assemble("a64" if ".a64" in program.name else "a32", tmp_path, "b .")
    with serving(other, place=tmp_path / "socket") as server:
        output = server.gdb(program, "load", "continue")
        assert server.finish() == (6, "product -3.375\n", ""), output
    assert not (tmp_path / "socket").exists()


@pytest.mark.parametrize("isa, text, signal, cause", [
    ("a64", "mov x0, 8; ldr x1, [x0]", "SIGSEGV", "no exception handler"),
    ("t32", "nop; udf 1", "SIGILL", "undefined instruction"),
    ("a32", "nop; b .", "SIGABRT", "a branch to itself"),
])
def test_a_stuck_guest_gets_a_signal_and_can_go_back(tmp_path, isa, text, signal, cause):
    program = assemble(isa, tmp_path, text)
    with serving(program) as server:
        output = server.gdb(program, "continue", "reverse-stepi", "p/x $pc", "continue")
        assert output.count(f"received signal {signal}") == 2 and output.count(cause) == 2, output
        assert values(output) == ["0x40000000"]
        status, _, messages = server.finish()
        assert status == 126 and cause in messages


def test_the_instruction_limit_holds(tmp_path):
    program = assemble("a64", tmp_path, "1: add x0, x0, 1; b 1b")
    with serving(program, "--max-insns", 1000) as server:
        output = server.gdb(program, "continue", "p $x0", "monitor fields $cpsr", "monitor translate 0x40000000",
                            "monitor nonsense")
        assert "SIGXCPU" in output and values(output) == ["500"], output
        assert "EL1" in output and "MMU" in output and "no such monitor command" in output, output
        assert server.finish()[0] == 124


def test_a_trace_has_each_step_once(tmp_path):
    program = assemble("a64", tmp_path, "1: add x0, x0, 1; b 1b")
    with serving(program, "--trace", tmp_path / "trace", "--max-insns", 10) as server:
        server.gdb(program, "stepi 6", "reverse-stepi 3", "stepi", "detach")
        assert server.finish()[0] == 124
    assert len(re.findall(r" IT ", (tmp_path / "trace").read_text())) == 10


def test_the_session_in_the_manual(tmp_path):
    manual = (ROOT / "docs/gdb.md").read_text()
    program = compile_guest("a32", tmp_path / "demo.elf", "-Og", "-g", ROOT / "firmware/examples/fused_vs_chained.c")
    with serving(program) as server:
        output = server.gdb(program, *re.findall(r"^\(gdb\) (.*)", manual, re.M))
    assert values(output) == values(manual) and "vfma.f16" in output, output


def test_connecting_again_follows_a_change_of_state(tmp_path):
    program = assemble("a64", tmp_path, """adr x0, 1f; msr elr_el1, x0; mov x0, 0x10; msr spsr_el1, x0; eret
        1: .word 0xe3a0002a, 0xeafffffe /* mov r0, #42; b . */""")
    with serving(program) as server:
        server.gdb(program, "stepi 5", "disconnect")
        server.wait_until_listening()
        output = server.gdb("-q", "stepi", "p $r0", "x/i $pc")
    assert values(output) == ["42"] and re.search(r"\tb\t0x40000018", output), output


def test_control_c_in_gdb_stops_the_guest(tmp_path):
    program = compile_c("t32", tmp_path, '#include <stdio.h>\nint main(void) { puts("on"); for (;;) asm("nop"); }')
    with serving(program) as server:
        gdb = pexpect.spawn("gdb-multiarch", ["-nx", "-q", str(program), "-ex", f"target remote {server.place}",
                                              "-ex", "continue"], timeout=TIMEOUT)
        try:
            assert server.process.stdout.readline() == "on\n"
            gdb.sendintr()
            gdb.expect(r"(?s)received signal SIGINT.*main.*\(gdb\)")
            gdb.sendline("kill")
            gdb.sendline("y")
            assert server.finish()[0] == 130
        finally:
            gdb.close(force=True)
