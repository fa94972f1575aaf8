"""The clock skips the idle rounds of a busy-wait, and the guest cannot tell."""

import re

import pytest

from harness import ROOT, assemble, compile_guest, halfstep

WAITS = ROOT / "firmware/bench/waits/busy_waits.c"
EXIT_WITH_X5 = "; ldr x1, =0x40080000; ldr x0, =0x20026; stp x0, x5, [x1]; mov x0, #0x18; hlt #0xf000"


def run_counted(*arguments):
    result = halfstep("run", "--stats", *arguments)
    return result, int(re.search(r"(\d+) instructions", result.stderr)[1])


@pytest.mark.parametrize("isa", ["a64", "t32"])
def test_the_guest_reads_the_counts_that_it_would_without_skipping(isa, tmp_path):
    def build(cycles):
        return compile_guest(isa, tmp_path / f"{cycles}.elf", "-O2", "-DMICROSECONDS=1000", f"-DCOUNT_CYCLES={cycles}",
                             WAITS)

    (skipping, few), (counting, all_of_them) = run_counted(build(0)), run_counted(build(1))
    # While the cycle counter runs, every nanosecond is an instruction.
    assert 0 < all_of_them - 16 * int(counting.stdout.split()[-1]) < 100_000
    assert skipping.stdout == counting.stdout and few < all_of_them / 4
    traced, traced_steps = run_counted("--trace", "/dev/null", tmp_path / "0.elf")
    assert (traced.stdout, traced_steps) == (skipping.stdout, few)


# Each loop has four instructions to a round unless it says otherwise, and x2 is 2**20 ns after the start.
@pytest.mark.parametrize("loop, result", [
    ("1: add x5, x5, #1; mrs x0, cntvct_el0; cmp x0, x2; b.lo 1b; lsr x5, x5, #12", 64),
    # The rounds are counted in memory, eight instructions to each.
    ("1: ldr x0, [sp, #-8]; add x0, x0, #1; str x0, [sp, #-8]; mov x0, #0; nop; mrs x0, cntvct_el0; cmp x0, x2; b.lo 1b"
     "; ldr x5, [sp, #-8]; lsr x5, x5, #12", 32),
    # Something is due every 2**12 ticks, with a branch and without one.
    ("1: mrs x0, cntvct_el0; cmp x0, x3; b.lo 1b; add x5, x5, #1; add x3, x0, #1 << 12; cmp x0, x2; b.lo 1b", 17),
    ("1: mrs x0, cntvct_el0; add x4, x0, #1 << 12; cmp x0, x3; cinc x5, x5, hs; csel x3, x4, x3, hs"
     "; cmp x0, x2; b.lo 1b", 17),
    # The longest gap between two reads, in ticks.
    ("1: mrs x0, cntvct_el0; sub x4, x0, x3; mov x3, x0; cmp x4, x5; csel x5, x4, x5, hi; cmp x0, x2; b.lo 1b", 1),
])
def test_a_loop_that_works_while_it_waits_makes_every_round(loop, result, tmp_path):
    program = assemble("a64", tmp_path, "mov x2, #1 << 16; " + loop + EXIT_WITH_X5)
    assert halfstep("run", program).returncode == result


def test_an_interrupt_comes_on_time_in_a_long_wait(tmp_path):
    """The handler exits with how many ticks late it is."""
    program = assemble("a64", tmp_path, """
        adr x0, vectors; msr vbar_el1, x0; ldr x1, =0x08000000; mov w0, #1; str w0, [x1]; mov w2, #-1
        str w2, [x1, #0x100]; add x1, x1, #0x10000; str w0, [x1]; str w2, [x1, #4]
        ldr x2, =625001; msr cntv_cval_el0, x2; msr cntv_ctl_el0, x0; msr daifclr, #2
        1: mrs x0, cntvct_el0; tbz x0, #40, 1b
        .ltorg; .balign 2048; vectors: .skip 0x280; mrs x0, cntvct_el0; sub x5, x0, x2""" + EXIT_WITH_X5)
    result, steps = run_counted(program)
    assert result.returncode == 0 and steps < 100_000


def test_going_back_over_a_wait_and_stepping_through_it_again(tmp_path):
    program = assemble("a64", tmp_path, "1: mrs x0, cntvct_el0; tbz x0, #30, 1b" + EXIT_WITH_X5)
    commands = ["stepi 5000", "p/d x0", "reverse-stepi 1000", "p/d x0", "stepi 1000", "p/d x0"]
    output = halfstep("debug", "--batch", *(f"-ex={each}" for each in commands), program).stdout
    later, earlier, again = map(int, re.findall(r"^\$\d = (\d+)", output, re.M))
    assert earlier == 3998 // 16 and later == again > 1000
