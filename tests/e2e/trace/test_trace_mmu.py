"""Checking with the MMU on: given the program, `check` translates, and so verifies aborts and physical addresses."""

import re

import pytest

from traces import check, first_difference, flip, program, record, record_on_qemu

# Blocks of 2 MiB from 0x40000000: the code, data, the same data read-only, nothing, and the data with no access flag.
A64 = """
    adr x0, table; msr vbar_el1, x0; ldr x5, =0x40100000; msr ttbr0_el1, x5
    ldr x0, =0x40101003; str x0, [x5, #8]; add x5, x5, #4096
    ldr x0, =0x40000401; str x0, [x5]; ldr x0, =0x40200401; str x0, [x5, #8]; ldr x0, =0x40200481; str x0, [x5, #16]
    str xzr, [x5, #24]; ldr x0, =0x40200001; str x0, [x5, #32]
    mov x0, #0xff; msr mair_el1, x0; ldr x0, =0x8000000020; msr tcr_el1, x0
    mrs x0, sctlr_el1; orr x0, x0, #1; msr sctlr_el1, x0; isb
    ldr x1, =0x40200000; ldr x2, =0x40400000; ldr x3, =0x40600000; ldr x4, =0x40800000
    mov x0, #0x77; str x0, [x1]; ldr x6, [x2]; mov x0, #0x88; str x0, [x1]; ldr x7, [x2]
    ldr x8, [x4]; ldr x9, [x5, #32]
    adr x30, 1f; str x0, [x2]
1:  adr x30, 2f; sub x12, x3, #8; ldp x13, x14, [x12]
2:  blr x3
    b done; .ltorg; .balign 2048
table: .skip 0x200; mrs x10, esr_el1; mrs x11, far_el1; msr elr_el1, x30; eret
done: """
# The same in sections of 1 MiB, but for the access flag.
AARCH32 = """
    ldr r0, =table; mcr p15, 0, r0, c12, c0, 0; ldr r5, =0x40100000; mcr p15, 0, r5, c2, c0, 0; add r5, r5, #4096
    ldr r0, =0x40000c02; str r0, [r5]; ldr r0, =0x40200c02; str r0, [r5, #8]; ldr r0, =0x40208c02; str r0, [r5, #16]
    str r0, [r5, #20]
    mov r0, #1; mcr p15, 0, r0, c3, c0, 0; mrc p15, 0, r0, c1, c0, 0; orr r0, r0, #1; mcr p15, 0, r0, c1, c0, 0; isb
    ldr r1, =0x40200000; ldr r2, =0x40400000; ldr r3, =0x40600000
    mov r0, #0x77; str r0, [r1]; ldr r6, [r2]; mov r0, #0x88; str r0, [r1]; ldr r7, [r2]
    adr r4, 1f; str r0, [r2]
1:  adr r4, 2f; sub r8, r3, #8; ldm r8, {r6, r7, r9}
2:  adr r4, done; bx r3
    .ltorg; .balign 32
table: .skip 12; b 3f
    mrc p15, 0, r10, c5, c0, 0; movs pc, r4
3:  mrc p15, 0, r10, c5, c0, 1; movs pc, r4
done: """


@pytest.fixture(scope="module", params=["a64", "a32"])
def elf(request, tmp_path_factory):
    return program(request.param, tmp_path_factory.mktemp("mmu"), A64 if request.param == "a64" else AARCH32)


def find(lines, pattern, occurrence=0):
    return [number for number, line in enumerate(lines) if re.search(pattern, line)][occurrence]


def as_another_producer(lines):
    """With no header, and with no name for an AArch64 abort, which then joins the instruction before it."""
    return ["\n", *(re.sub(r"CoreEvent_\w+Abort", "CoreEvent_SYNC", line) for line in lines[1:])]


def lines_of(elf):
    return record(elf).splitlines(keepends=True)


def line_of_difference(lines, elf):
    return first_difference(check("".join(lines), elf))["line"] - 1


@pytest.mark.parametrize("source", ["halfstep", "another producer", "QEMU"])
def test_aliases_aborts_and_updated_descriptors_are_verified(elf, source):
    lines = lines_of(elf)
    text = record_on_qemu(elf).read_text() if source == "QEMU" else \
        "".join(as_another_producer(lines) if source == "another producer" else lines)
    report = check(text, elf)
    assert (report["status"], report["compared"]["exceptions"], report["not_compared"]["aborts"]) == (0, 3, 0), report
    assert source == "QEMU" or report["compared"]["physical_addresses"] >= 4


@pytest.mark.parametrize("occurrence", [0, 1, 2])
@pytest.mark.parametrize("name", ["ESR_EL1|[DI]FSR", "FAR_EL1|[DI]FAR"])
def test_a_wrong_syndrome_or_address_is_found_at_its_line(elf, name, occurrence):
    lines = lines_of(elf)
    start = find(lines, " IT ")
    number = start + find(lines[start:], f" R ({name}) ", occurrence)
    lines[number] = flip(lines[number], len(lines[number]) - 2, 2)
    assert line_of_difference(lines, elf) == number
    assert "fault at level" in first_difference(check("".join(lines), elf))["note"]


def test_ignoring_the_mmu_takes_aborts_from_the_trace(elf):
    report = check(record(elf), elf, "--ignore", "mmu,0x40101020:8")
    assert (report["status"], report["not_compared"]["aborts"]) == (0, 3), report


def test_a_wrong_physical_address(elf):
    lines = lines_of(elf)
    number = find(lines, "MR. 40400000:")
    lines[number] = lines[number].replace(":000040200000", ":000040400000")
    difference = first_difference(check("".join(lines), elf))
    assert (difference["line"] - 1, difference["what"]) == (number, "physical address of 0x40400000")


def test_a_stale_value_through_an_alias_in_a_qemu_log(elf):
    lines = record_on_qemu(elf).read_text().splitlines(keepends=True)
    number = find(lines, "[XR]07=0*88")
    lines[number] = re.sub("(07=0*)88", r"\g<1>77", lines[number])
    assert line_of_difference(lines, elf) == number


def test_an_aborted_load_may_spoil_its_destinations_but_not_its_base(elf):
    lines = as_another_producer(lines_of(elf))
    number = find(lines, " : ld[pm] ") + 1
    destination, base = ("X13", "X12") if " O " in lines[number - 1] else ("r6", "r8")
    report = check("".join([*lines[:number], f"0 clk R {destination} 5\n", *lines[number:]]), elf)
    assert (report["status"], report["not_compared"]["spoiled_registers"]) == (0, 1), report
    assert line_of_difference([*lines[:number], f"0 clk R {base} 5\n", *lines[number:]], elf) == number


def test_code_that_qemu_cannot_list_comes_from_the_program(elf):
    log = re.sub(r"(?m)^(0x40000010:).*", r"\1 unable to read memory", record_on_qemu(elf).read_text())
    assert "unable" in log and check(log, elf)["status"] == 0


def test_a_missing_abort(elf):
    lines = lines_of(elf)
    number = find(lines, "CoreEvent_DataAbort")
    end = number + find(lines[number:], " IT ")
    lines[number:end] = ["0 clk MW4 40400000:000040200000 00000088\n"]
    difference = first_difference(check("".join(lines), elf))
    assert difference["line"] == number and "the mapping is read-only" in difference["note"]


@pytest.mark.parametrize("syndrome", ["0e", "10"])  # of the MMU, and of a bus that has answered there before
@pytest.mark.parametrize("event", ["DataAbort", "PrefetchAbort"])
def test_a_spurious_abort(elf, event, syndrome):
    lines = lines_of(elf)
    taken = find(lines, f"CoreEvent_{event}")
    entry = [re.sub(r"(ESR_EL1 \w+)..$", rf"\g<1>{syndrome}", line)
             for line in lines[taken:taken + find(lines[taken:], " IT ") + 1]]
    load = find(lines, "MR. 40400000:")
    number = load + (2 if event == "PrefetchAbort" else 0)
    lines[number:number] = entry
    assert line_of_difference(lines, elf) == number
    assert "finds no cause" in first_difference(check("".join(lines), elf))["note"]


@pytest.mark.parametrize("isa, descriptor", [("a64", "0x0b000401"), ("a64", "0x0b000003"), ("a32", "0x0b000001")])
def test_an_abort_from_the_bus_is_taken_from_the_trace(tmp_path, isa, descriptor):
    """The block, or the next table, is where there is no memory."""
    body = A64.replace("str xzr, [x5, #24]", f"ldr x0, ={descriptor}; str x0, [x5, #24]") if isa == "a64" else \
        AARCH32.replace("mov r0, #1;", f"ldr r0, ={descriptor}; str r0, [r5, #24]; mov r0, #1;")
    elf = program(isa, tmp_path, body)
    for text in record(elf), record_on_qemu(elf).read_text():
        report = check(text, elf)
        assert (report["status"], report["not_compared"]["aborts"]) == (0, 2), report


def test_a_qemu_log_is_trusted_no_longer_than_until_the_next_abort(tmp_path):
    body = A64.replace("str xzr, [x5, #24]", "ldr x0, =0x0b000401; str x0, [x5, #24]")
    elf = program("a64", tmp_path, body.replace("b done;", "adr x30, done; str wzr, [x2];"))
    lines = record_on_qemu(elf).read_text().splitlines(keepends=True)
    last = find(lines, "X10=0*86")
    number = last + find(lines[last:], "X10=0*9600004e")
    lines[number] = lines[number].replace("9600004e", "9600004f")
    assert line_of_difference(lines, elf) == number


def test_a_window_that_cannot_know_the_tables_says_so(elf):
    report = check(record(elf, "--trace-from", "25"), elf)
    assert (report["status"], report["not_compared"]["aborts"]) == (0, 3), report
    assert "does not start at the program's entry point" in report["untranslated"]


# One address leads to two pages of code in turn, and both are at their own addresses too.
REMAPS_CODE = """
    ldr x5, =0x40100000; msr ttbr0_el1, x5; ldr x0, =0x40000401; str x0, [x5, #8]
    add x6, x5, #4096; add x0, x6, #3; str x0, [x5, #16]; add x7, x6, #4096; add x0, x7, #3; str x0, [x6]
    mov x0, #0xff; msr mair_el1, x0; ldr x0, =0x8000000020; msr tcr_el1, x0
    mrs x0, sctlr_el1; orr x0, x0, #1; msr sctlr_el1, x0; isb; mov x8, #0x80000000
    .irp page, one, two, one
    str xzr, [x7]; dsb sy; tlbi vmalle1; dsb sy; adr x0, \\page; add x0, x0, #0x403; str x0, [x7]; dsb sy; isb; blr x8
    .endr
    b done; .ltorg; .balign 4096
one: add x9, x8, #1; ret; .balign 4096
two: sub x9, x8, #2; ret
done: """


def test_remapped_code_needs_no_translation(tmp_path):
    elf = program("a64", tmp_path, REMAPS_CODE)
    trace = record(elf)
    for text, options in (trace, []), (trace, [elf, "--ignore", "mmu"]), (record(elf, "--trace-from", "22"), [elf]):
        assert check(text, *options)["status"] == 0
        assert first_difference(check(text.replace("X9 000000007ffffffe", "X9 0"), *options))["what"] == "x9"
    assert check(trace, elf, "--sign-off")["status"] == 0
    assert [each["kind"] for each in check(trace, "--sign-off")["objections"]] == ["untranslated"]
