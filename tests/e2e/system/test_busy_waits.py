"""The clock skips the idle rounds of a busy-wait, and the guest cannot tell."""

import random
import re
import struct

import pytest

from harness import ROOT, assemble, compile_guest, halfstep, must_run

WAITS = ROOT / "firmware/bench/waits/busy_waits.c"
TIMED_WORK = ROOT / "tests/e2e/system/timed_work.c"
EXIT_WITH_X5 = "; ldr x1, =0x40080000; ldr x0, =0x20026; stp x0, x5, [x1]; mov x0, #0x18; hlt #0xf000"


def run_counted(*arguments):
    result = halfstep("run", "--stats", *arguments)
    return result, int(re.search(r"(\d+) instructions", result.stderr)[1])


@pytest.mark.parametrize("isa, level", [("a64", "-O2"), ("a32", "-O0"), ("t32", "-O2")])
def test_the_guest_reads_the_counts_that_it_would_without_skipping(isa, level, tmp_path):
    def build(cycles):
        return compile_guest(isa, tmp_path / f"{cycles}.elf", level, "-DMICROSECONDS=1000", f"-DCOUNT_CYCLES={cycles}",
                             WAITS)

    (skipping, few), (counting, all_of_them) = run_counted(build(0)), run_counted(build(1))
    # While the cycle counter runs, every nanosecond is an instruction.
    assert 0 < all_of_them - 16 * int(counting.stdout.split()[-1]) < 100_000
    assert skipping.stdout == counting.stdout and few < all_of_them / 4
    traced, traced_steps = run_counted("--trace", "/dev/null", tmp_path / "0.elf")
    assert (traced.stdout, traced_steps) == (skipping.stdout, few)


# {d}, {n} and {m} are any of three registers, {s} is a shift, {c} is a condition, and r4 or x4 points to spare memory.
A64_STEPS = """
    add {xd}, {xn}, {xm}, lsl #{s} | subs {wd}, {wn}, {wm} | sub {xd}, {xn}, {wm}, sxtw | adds {xd}, {xn}, {xm}
    sbcs {xd}, {xn}, {xm} | adc {wd}, {wn}, {wm} | and {xd}, {xn}, {xm} | orr {xd}, {xn}, {xm}, lsr #{s}
    eor {wd}, {wn}, {wm}, asr #{s} | bics {wd}, {wn}, {wm} | lsr {xd}, {xn}, #{s} | asr {wd}, {wn}, #{s}
    lsl {wd}, {wn}, #{s} | ubfx {xd}, {xn}, #{s}, #3 | sbfx {xd}, {xn}, #{s}, #9 | sbfiz {wd}, {wn}, #{s}, #13
    bfi {xd}, {xn}, #{s}, #14 | lsr {xd}, {xn}, {xm} | clz {xd}, {xn} | madd {xd}, {xn}, {xm}, {xd}
    smsubl {xd}, {wn}, {wm}, {xd} | umulh {xd}, {xn}, {xm} | smulh {xd}, {xn}, {xm} | udiv {xd}, {xn}, {xm}
    sdiv {wd}, {wn}, {wm} | csneg {xd}, {xn}, {xm}, {c} | ccmp {xn}, {xm}, #{s}, {c}; cset {wd}, hi | rbit {xd}, {xn}
    str {xn}, [x4]; ldrsh {xd}, [x4, #2] | stp {wn}, {wm}, [x4]; ldr {xd}, [x4] | tbz {xn}, #{s}, 3f; mvn {xd}, {xm}; 3:
    str {xn}, [x4]; strb {wm}, [x4, #1]; ldr {wd}, [x4] | ldr {xd}, [x4]; str {xn}, [x4] | ror {wd}, {wn}, #{s}"""
T32_STEPS = """
    add r{d}, r{n}, r{m}, lsl #{s} | subs r{d}, r{n}, r{m} | rsbs r{d}, r{n}, r{m} | sbcs r{d}, r{n}, r{m}
    adcs r{d}, r{n}, r{m} | ands r{d}, r{n}, r{m}, lsr #{s} | orn r{d}, r{n}, r{m} | eors r{d}, r{n}, r{m}
    lsrs r{d}, r{n}, #{s} | asrs r{d}, r{n}, r{m} | lsls r{d}, r{n}, r{m} | rrxs r{d}, r{n} | uxth.w r{d}, r{n}
    sxtab r{d}, r{n}, r{m} | sbfx r{d}, r{n}, #{s}, #9 | bfi r{d}, r{n}, #{s}, #14 | clz r{d}, r{n} | muls r{d}, r{n}
    mls r{d}, r{n}, r{m}, r{d} | umull r1, r0, r{n}, r{m} | umlal r0, r1, r{n}, r{m} | smull r1, r0, r{n}, r{m}
    umaal r1, r0, r{n}, r{m} | udiv r{d}, r{n}, r{m} | it {c}; mov{c} r{d}, r{n} | mrs r{d}, apsr
    stm r4, {{r0, r1}}; ldrd r{d}, r3, [r4] | str r{n}, [r4]; ldrsb r{d}, [r4, #1] | ldr r{d}, [r4]; str r{n}, [r4]
    push {{r0, r1}}; pop {{r1, r2}} | vmov s0, r{n}; vmov r{d}, s0"""
# Each loop computes something from the count, and counts the rounds in which that compares in some way with what it is
# half way through.
A64_LOOP = """
    mrs x9, cntvct_el0; add x10, x9, #2 << 12; ldr x11, ={offset}; sub x11, x11, x9; add x0, x9, #1 << 12; {steps}
    mov x12, x0; mov w13, #0
    1: mrs x9, cntvct_el0; mov x0, x9; {steps}; cmp x0, x12; b.{c} 2f; add w13, w13, #1; 2: cmp x9, x10; b.lo 1b
    ldr x0, =hits; str w13, [x0]"""
T32_LOOP = """
    mrrc p15, 1, r5, r0, c14; add r6, r5, #2 << 12; ldr r7, ={offset}; sub r7, r5; add r0, r5, #1 << 12; {steps}
    mov r8, r0; mov r9, #0
    1: mrrc p15, 1, r5, r0, c14; mov r0, r5; {steps}; cmp r0, r8; it {c}; add{c} r9, #1; cmp r5, r6; blo 1b
    ldr r0, =hits; str r9, [r0]"""


def random_loops(isa, seed, count):
    generator = random.Random(seed)
    is_a64 = isa == "a64"
    choices = re.split(r" \| |\n +", (A64_STEPS if is_a64 else T32_STEPS).strip())

    def number():
        width = generator.choice([4, 8, 12, 16, 31, 32, 63, 64] if is_a64 else [4, 8, 12, 16, 31, 32])
        near_wrap = (1 << width) - generator.randrange(1, min(8192, 1 << width))
        return generator.choice([generator.getrandbits(width), near_wrap])

    def condition():
        return generator.choice("eq ne hs lo mi pl vs vc hi ls ge lt gt le".split())

    def step():
        fields = {name: generator.choice([0, 0, 0, 1, 2]) for name in "dnm"}
        fields |= {width + name: f"{width}{fields[name]}" for width in "wx" for name in "dnm"}
        return generator.choice(choices).format(s=generator.randrange(1, 16), c=condition(), **fields)

    text = ".global random_loops; .type random_loops, %function; random_loops: "
    text += "str x30, [sp, #-32]!" if is_a64 else "push {r2-r10, lr}"
    for _ in range(count):
        first = "add x4, sp, #16; add x0, x0, x11; ldr x1, ={}; ldr x2, ={}; cmp x1, x2" if is_a64 else \
            "mov r4, sp; add r0, r7; ldr r1, ={}; ldr r2, ={}; cmp r1, r2"
        steps = "; ".join([first.format(number(), number())] + [step() for _ in range(generator.randint(1, 3))])
        text += (A64_LOOP if is_a64 else T32_LOOP).format(offset=number(), steps=steps, c=condition())
        text += f'\nadr {"x0" if is_a64 else "r0"}, 4f; bl report; b 5f; .ltorg; .balign 4'
        text += f'; 4: .asciz "{steps}"; .balign 4; 5:'
    return ("" if is_a64 else ".syntax unified; .thumb; ") + text + (
        "ldr x30, [sp], #32; ret\n" if is_a64 else "pop {r2-r10, pc}\n")


@pytest.mark.parametrize("isa", ["a64", "t32"])
def test_work_that_depends_on_the_time_comes_out_as_it_would_without_skipping(isa, tmp_path, seed=1, count=150):
    (tmp_path / "loops.s").write_text(random_loops(isa, seed, count))
    (skipping, few), (counting, all_of_them) = (
        run_counted(compile_guest(isa, tmp_path / "work.elf", "-O2", f"-DCOUNT_CYCLES={cycles}", TIMED_WORK,
                                  tmp_path / "loops.s")) for cycles in (0, 1))
    assert skipping.returncode == 0 and skipping.stdout.splitlines() == counting.stdout.splitlines()
    assert few < all_of_them / 2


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
    # Only the rounds of the first 2**10 ticks are counted, or of as many in the middle: eight instructions to each.
    ("1: mrs x0, cntvct_el0; nop; nop; nop; cmp x0, #1 << 10; cinc x5, x5, lo; cmp x0, x2; b.lo 1b"
     "; lsr x5, x5, #5", 64),
    ("1: mrs x0, cntvct_el0; nop; nop; sub x3, x0, #1 << 15; cmp x3, #1 << 10; cinc x5, x5, lo; cmp x0, x2; b.lo 1b"
     "; lsr x5, x5, #5", 64),
    # The longest gap between two reads, in ticks.
    ("1: mrs x0, cntvct_el0; sub x4, x0, x3; mov x3, x0; cmp x4, x5; csel x5, x4, x5, hi; cmp x0, x2; b.lo 1b", 1),
])
def test_a_loop_that_works_while_it_waits_makes_every_round(loop, result, tmp_path):
    program = assemble("a64", tmp_path, "mov x2, #1 << 16; " + loop + EXIT_WITH_X5)
    assert halfstep("run", program).returncode == halfstep("run", *as_firmware(program)).returncode == result


def as_firmware(program):
    """Options that enter the program from a --bios."""
    bios = program.with_suffix(".bin")
    bios.write_bytes(struct.pack("<2I", 0xd2a80409, 0xd61f0120))  # mov x9, #0x40200000; br x9
    image = program.with_suffix(".img")
    must_run("aarch64-linux-gnu-objcopy", "-O", "binary", program, image)
    return "--bios", bios, "--load", f"{image}@0x40200000"


def test_only_firmware_skips_a_wait_that_counts_down(tmp_path):
    program = assemble("a64", tmp_path, """
        mov x2, #1 << 24; mrs x3, cntvct_el0
        1: mrs x0, cntvct_el0; sub x4, x0, x3; mov x3, x0; subs x2, x2, x4; b.gt 1b
        lsr x5, x0, #20""" + EXIT_WITH_X5)
    result, steps = run_counted(*as_firmware(program))
    assert result.returncode == 16 and steps < 1_000_000
    assert halfstep("run", "--max-insns", "1000000", "--kernel", program).returncode == 124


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
    program = assemble("a64", tmp_path, "1: mrs x0, cntvct_el0; tbz x0, #40, 1b" + EXIT_WITH_X5)
    commands = ["stepi 5000", "p/d x0", "reverse-stepi 1000", "p/d x0", "stepi 1000", "p/d x0"]
    output = halfstep("debug", "--batch", *(f"-ex={each}" for each in commands), program).stdout
    later, earlier, again = map(int, re.findall(r"^\$\d = (\d+)", output, re.M))
    assert earlier == 3998 // 16 and later == again > 1000
