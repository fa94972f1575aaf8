"""--gic 3 beside QEMU's gic-version=3, traces that use it, and what it says of the parts that it lacks."""

import os
import re

import pytest

from harness import HALFSTEP, assemble, compile_guest, halfstep, must_run, qemu
from system_programs import FOLDER

BOARDS = {"warm": "virt,gic-version=3", "el3": "virt,gic-version=3,secure=on,virtualization=on"}


def on(board):
    return {**os.environ, "QEMU_MACHINE": board}


def build(isa, folder, sessions):
    return compile_guest(isa, folder / "guest.elf", "-O1", f"-DSESSIONS={sessions}", FOLDER / "gicv3.c",
                         FOLDER / "vectors.S")


@pytest.mark.parametrize("isa", ["a64", "a32"])
def test_random_use_ends_as_on_qemu(isa, tmp_path):
    program = build(isa, tmp_path, 500)
    for reset, board in BOARDS.items():
        expected = qemu(program, env=on(board))
        assert expected.returncode == 0 and sum(map(int, re.findall(r"took (\d+)", expected.stdout))) > 500
        assert halfstep("run", "--gic", 3, "--reset", reset, program).stdout == expected.stdout


@pytest.mark.parametrize("isa, reset", [("a64", "el3"), ("a32", "warm")])
def test_check_follows_its_traces_with_no_option(isa, reset, tmp_path):
    program, trace, log = build(isa, tmp_path, 1), tmp_path / "trace", tmp_path / "log"
    must_run(HALFSTEP, "run", "--gic", 3, "--reset", reset, "--trace", trace, program)
    assert re.search(r"R ICC_BPR1(_EL1)? ", trace.read_text())
    must_run(HALFSTEP, "check", trace, program)
    # Without its header it is some other producer's, which may not show write-only registers.
    trace.write_text(re.sub(r".*R ICC_(EOIR|DIR|A?SGI).*\n", "", trace.read_text().partition("\n")[2]))
    must_run(HALFSTEP, "check", trace, program)
    qemu(program, "-singlestep", "-d", "in_asm,cpu,nochain", "-D", log, env=on(BOARDS[reset]))
    must_run(HALFSTEP, "check", log, program)


TO_EL1 = "msr hcr_el2, x0; adr x0, 1f; msr elr_el2, x0; mov x0, #0x3c5; msr spsr_el2, x0; eret; 1: "


@pytest.mark.parametrize("text, cause", [
    ("msr ich_hcr_el2, xzr; mov x0, #1; msr ich_hcr_el2, x0", "ICH_HCR turns on the GIC's virtual interface"),
    ("mrs x0, ich_vtr_el2", "ICH_VTR_EL2 belongs to a GICv3's virtual interface"),
    ("ldr x0, =0x80000010; " + TO_EL1 + "mrs x0, icc_iar0_el1; mrs x0, icc_iar1_el1", "sends icc_iar1_el1 to the"),
    ("ldr x0, =0x80000010; " + TO_EL1 + "msr icc_sgi1r_el1, x0", "HCR.IMO or FMO is 1"),
    ("mrs x0, icc_ap1r1_el1", "more than 32 priorities"),
    ("ldr x0, =0x08080000; ldr w0, [x0]", "0x8080000, where there is no memory"),
])
def test_says_what_is_left_out(text, cause, tmp_path):
    result = halfstep("run", "--gic", 3, "--reset", "el2", assemble("a64", tmp_path, text))
    assert result.returncode == 126 and cause in result.stderr


def test_looking_at_a_register_acknowledges_nothing(tmp_path):
    program = assemble("a64", tmp_path, """
        ldr x1, =0x08000000; mov x0, #1; str w0, [x1]; ldr x1, =0x080b0000; mov x2, #0xff; str w2, [x1, #0x100]
        msr icc_pmr_el1, x2; msr icc_igrpen0_el1, x0; ldr x0, =0x05000001; msr icc_sgi0r_el1, x0
        take: mrs x3, icc_iar0_el1; nop""")
    look = "p/d icc_iar0_el1"
    commands = ["break take", "continue", look, "explain", "stepi", "p/d x3", look, "reverse-stepi", look]
    output = halfstep("debug", "--gic", 3, "--batch", *(f"-ex={each}" for each in commands), program).stdout
    assert re.findall(r"^\$\d = (\d+)", output, re.M) == ["5", "5", "1023", "5"]


def test_refuses_another_version(tmp_path):
    result = halfstep("run", "--gic", 4, tmp_path / "guest.elf")
    assert result.returncode == 125 and "--gic: '4' is not 2 or 3" in result.stderr


def test_the_device_tree_places_it_as_qemus_does_and_offers_no_its(tmp_path):
    program, ours, theirs = assemble("a64", tmp_path, "b ."), tmp_path / "ours", tmp_path / "theirs"
    must_run(HALFSTEP, "run", "--gic", 3, "--dump-dtb", ours, program)
    qemu(program, env=on(f"{BOARDS['warm']},its=off,dumpdtb={theirs}"))
    for query in (["/intc@8000000", "compatible"], ["/intc@8000000", "reg"], ["/timer", "interrupts"],
                  ["-l", "/intc@8000000"]):
        assert must_run("fdtget", ours, *query).stdout == must_run("fdtget", theirs, *query).stdout
