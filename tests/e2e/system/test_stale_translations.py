"""A store to a descriptor takes effect at once however the guest is run, and --strict asks for the TLBI."""

import pytest

from harness import assemble, halfstep

# Virtual 0x80000000 and the page after it are mapped by the level 3 table, at x3, and 0x80200000 by a block in the
# level 2 table, at x2. Each of the two physical pages A and B starts with code that puts its number in x5.
A64 = """
    .equ A, 0x40200000; .equ B, 0x40400000; .equ PAGE, 0x403; .equ BLOCK, 0x401
    .equ READ_ONLY, 0x80; .equ NOT_GLOBAL, 0x800
    .macro put place, value; ldr x0, =\\value; str x0, \\place; dsb ish; isb; .endm
    .macro tlb operation, value; ldr x0, =\\value; tlbi \\operation, x0; dsb ish; isb; .endm
    .macro use; ldr x5, [x4, #8]; .endm
    ldr x1, =A; put [x1], 0xd65f03c0d2800025; put "[x1, #8]", 1
    ldr x1, =B; put [x1], 0xd65f03c0d2800045; put "[x1, #8]", 2
    ldr x1, =0x40100000; add x2, x1, #0x1000; add x3, x1, #0x2000; mov x4, #0x80000000
    put "[x1, #8]", 0x40000000+BLOCK; put "[x1, #16]", 0x40101003; put [x2], 0x40102003
    put "[x2, #8]", A+BLOCK; put [x3], A+PAGE
    orr x0, x1, #1 << 48; msr ttbr0_el1, x0; mov x0, #0xff; msr mair_el1, x0; mov x0, #32; msr tcr_el1, x0
    mrs x0, sctlr_el1; orr x0, x0, #1; msr sctlr_el1, x0; isb
    {}
    ldr x1, =0x40080000; ldr x0, =0x20026; stp x0, x5, [x1]; mov x0, #0x18; hlt #0xf000
"""
# The same with short descriptors, for the page alone.
A32 = """
    .equ A, 0x40200000; .equ B, 0x40400000; .equ PAGE, 0x32; .equ NOT_GLOBAL, 0x800
    .macro put place, value; ldr r0, =\\value; str r0, \\place; dsb; isb; .endm
    .macro tlb op2, value; ldr r0, =\\value; mcr p15, 0, r0, c8, c7, \\op2; dsb; isb; .endm
    .macro use; ldr r5, [r4, #8]; .endm
    ldr r1, =A; put "[r1, #8]", 1; ldr r1, =B; put "[r1, #8]", 2
    ldr r1, =0x40100000; add r3, r1, #0x4000; mov r4, #0x80000000; mcr p15, 0, r1, c2, c0, 0
    add r2, r1, #0x1000; put [r2], 0x40000c02; put "[r2, #4]", 0x40100c02
    add r2, r1, #0x2000; put [r2], 0x40104001; put [r3], A+PAGE
    mov r0, #1; mcr p15, 0, r0, c3, c0, 0; mcr p15, 0, r0, c13, c0, 1
    mrc p15, 0, r0, c1, c0, 0; orr r0, r0, #1; mcr p15, 0, r0, c1, c0, 0; isb
    {}
    ldr r1, =0x40080000; ldr r0, =0x20026; stm r1, {{r0, r5}}; mov r0, #0x20; svc #0x123456
"""
MOVED = "load from 0x80000008, for which the level 3 descriptor at 0x40102000 has changed from 0x40200403 to 0x40400403"
PRIVATE = "put [x3], A+PAGE+NOT_GLOBAL; use; put [x3], B+PAGE+NOT_GLOBAL; "
# Another level 1 table, at x6, in which 0x80000000 is B.
OTHER_TABLES = """put [x3], A+PAGE+NOT_GLOBAL; use; add x6, x1, #0x3000; add x7, x1, #0x4000
    put "[x6, #8]", 0x40000000+BLOCK; put "[x6, #16]", 0x40104003; put [x7], B+BLOCK+NOT_GLOBAL; """
FAULTS = 126

CASES = {
    "moved": ("a64", "use; put [x3], B+PAGE; use", 2, MOVED),
    "moved by a loop": ("a64", """mov x6, #200; ldr x7, =B+PAGE; ldr x8, =A+PAGE; mov x9, #0
        1: cmp x6, #1; csel x0, x7, x8, eq; str x0, [x3]; use; subs x6, x6, #1; b.ne 1b""", 2, MOVED),
    "code moved": ("a64", "blr x4; put [x3], B+PAGE; blr x4", 2, "fetch from 0x80000000"),
    "code moved and invalidated": ("a64", "blr x4; put [x3], B+PAGE; tlb vae1, 0x80000; blr x4", 2, None),
    "code moved after a TLBI": ("a64", "blr x4; tlbi vmalle1; put [x3], B+PAGE; blr x4", 2, None),
    "unmapped": ("a64", "use; put [x3], 0; use", FAULTS, "from 0x40200403 to 0x0,"),
    "table unmapped": ("a64", "use; put [x2], 0; use", FAULTS, "level 2 descriptor at 0x40101000"),
    "made read-only": ("a64", "str x4, [x4]; put [x3], A+PAGE+READ_ONLY; use; str x4, [x4]", FAULTS, "store to"),
    "made writable": ("a64", "put [x3], A+PAGE+READ_ONLY; use; put [x3], A+PAGE; str x4, [x4]", 1, "store to"),
    "made a device": ("a64", "use; put [x3], A+PAGE+4; use", 1, "to 0x40200407"),
    "unprivileged": ("a64", "put [x3], A+PAGE+64; ldtr x5, [x4]; put [x3], B+PAGE+64; ldtr x5, [x4, #8]", 2, "load"),
    "elsewhere in a block": ("a64", """add x4, x4, #0x200000; ldr x5, [x4, #0x3000]; put "[x2, #8]", B+BLOCK; use""",
                             2, "load from 0x80200008"),
    "block invalidated": ("a64", """add x4, x4, #0x200000; use; put "[x2, #8]", B+BLOCK; tlb vaae1, 0x80234; use""",
                          2, None),
    "break before make": ("a64", "use; put [x3], 0; tlb vale1is, 0x80000; put [x3], B+PAGE; use", 2, None),
    "made valid": ("a64", """use; put "[x3, #8]", B+PAGE; add x4, x4, #0x1000; use""", 2, None),
    "never used": ("a64", "put [x3], B+PAGE; use", 2, None),
    "another address": ("a64", "use; put [x3], B+PAGE; tlb vae1, 0x80001; use", 2, MOVED),
    "an unshifted address": ("a64", "use; put [x3], B+PAGE; tlb vae1, 0x80000000; use", 2, MOVED),
    "global page by ASID": ("a64", "use; put [x3], B+PAGE; tlb aside1, 1<<48; use", 2, MOVED),
    "its ASID": ("a64", PRIVATE + "tlb aside1, 1<<48; use", 2, None),
    "another ASID": ("a64", PRIVATE + "tlb vae1, 0x2000000080000; use", 2, "load"),
    "new tables": ("a64", OTHER_TABLES + "orr x0, x6, #1 << 48; msr ttbr0_el1, x0; isb; use", 2,
                   "ttbr0_el1 now leads to the level 1 descriptor at 0x40103010"),
    "new tables and ASID": ("a64", OTHER_TABLES + "orr x0, x6, #2 << 48; msr ttbr0_el1, x0; isb; use", 2, None),
    "short": ("a32", "use; put [r3], B+PAGE; use", 2, "level 2 descriptor at 0x40104000"),
    "short, invalidated": ("a32", "use; put [r3], B+PAGE; tlb 1, 0x80000000; use", 2, None),
    "short, another ASID": ("a32", "put [r3], A+PAGE+NOT_GLOBAL; use; put [r3], B+PAGE; tlb 2, 2; use", 2, "load"),
    "short, new ASID": ("a32", """put [r3], A+PAGE+NOT_GLOBAL; use; mov r0, #2; mcr p15, 0, r0, c13, c0, 1; isb
        use; put [r3], B+PAGE; tlb 2, 1; use""", 2, "load"),
}


def build(case, folder):
    isa, text, _, _ = CASES[case]
    return assemble(isa, folder, (A64 if isa == "a64" else A32).format(text))


@pytest.mark.parametrize("case", CASES)
def test_a_changed_descriptor(case, tmp_path):
    program, (_, _, status, report) = build(case, tmp_path), CASES[case]
    for how in [], ["--trace", tmp_path / "trace"]:
        assert halfstep("run", *how, program).returncode == status
        strict = halfstep("run", "--strict", *how, program)
        assert strict.returncode == (126 if report else status), strict.stderr
        if report:
            assert "stale translation: " in strict.stderr and "TLBI" in strict.stderr and report in strict.stderr


def test_the_report_comes_again_after_going_back(tmp_path):
    commands = ["continue", "reverse-stepi 3", "continue"]
    result = halfstep("debug", "--strict", "--batch", *(f"-ex={each}" for each in commands), build("moved", tmp_path))
    assert (result.stdout + result.stderr).count(MOVED) == 2


def test_strict_keeps_watching_a_table_that_shares_its_page_with_a_busy_variable(tmp_path):
    text = "use; mov x6, #1 << 17; 1: str x6, [x3, #2048]; subs x6, x6, #1; b.ne 1b; put [x3], B+PAGE; use"
    assert MOVED in halfstep("run", "--strict", assemble("a64", tmp_path, A64.format(text))).stderr
