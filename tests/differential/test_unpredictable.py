"""The choice that is made for each kind of UNPREDICTABLE encoding, and that --strict stops there."""

import re

import pytest

from harness import ROOT, halfstep
from small_programs import small_program

UNDEFINED = None

# Kind, instruction set, program, the result in r0, and words of the message.
CHOICES = [
    ("PC_OPERAND", "a32", ".inst 0xe00f0291 /* mul pc, r1, r2 */", UNDEFINED, "PC is not allowed"),
    ("REGISTER_LIST", "a32", ".inst 0xe89d0000 /* ldm sp, {} */", UNDEFINED, "register list"),
    ("REGISTER_PAIR", "a32", ".inst 0xe14d10d8 /* ldrd r1, r2, [sp, #-8] */", UNDEFINED, "register pair"),
    ("FIELD_VALUE", "a32", ".inst 0xe7c00091 /* bfi with msb < lsb */", UNDEFINED, "no meaning"),
    ("SHOULD_BE", "a64", "mov x1, #1 << 62; mov x2, #20; .inst 0x9b420020 /* smulh x0, x1, x2 */", 5, "should-be"),
    ("WRITEBACK", "a64", "mov x1, #7; str x1, [sp, #-16]!; mov x0, sp; .inst 0xf8408400 /* ldr x0, [x0], #8 */",
     7, "written back"),
    ("WRITEBACK", "a64", "sub x1, sp, #16; .inst 0xf8008c21 /* str x1, [x1, #8]! */; ldr x0, [x1]; sub x0, x1, x0",
     8, "written back"),
    ("WRITEBACK", "a32", "mov r1, #7; push {r1}; mov r0, sp; .inst 0xe4900004 /* ldr r0, [r0], #4 */",
     7, "written back"),
    ("SAME_REGISTER", "a64", "mov x1, #3; mov x2, #4; stp x1, x2, [sp, #-16]!; .inst 0xa94003e0 /* ldp x0, x0 */",
     4, "same register"),
    ("IT_BLOCK", "t32", "movs r0, #0; .inst.n 0xbf0c /* ite eq */; .inst.n 0xe7ff /* b 1f */; 1: adds r0, #4",
     4, "IT block"),
    ("CONDITIONAL", "a32", "movs r0, #0; mov r1, #1; .inst 0x11000041 /* crc32bne r0, r0, r1 */", 0, "conditional"),
    ("CONDITIONAL", "a32", "movs r0, #0; mov r1, #1; .inst 0x01000041 /* crc32beq r0, r0, r1 */; uxtb r0, r0",
     0x96, "conditional"),
]


@pytest.mark.parametrize("kind, isa, text, result, message", CHOICES, ids=[row[0] for row in CHOICES])
def test_choice(kind, isa, text, result, message, tmp_path):
    program = small_program(isa, tmp_path, text)
    plain, strict = halfstep("run", program), halfstep("run", "--strict", program)
    if result is UNDEFINED:
        assert plain.returncode == 126 and "undefined instruction" in plain.stderr and message in plain.stderr
    else:
        assert plain.returncode == result, plain.stderr
    assert strict.returncode == 126 and "UNPREDICTABLE instruction" in strict.stderr and message in strict.stderr


def test_every_kind_is_tested_and_documented():
    kinds = set(re.findall(r"^ +UNPREDICTABLE_(\w+),", (ROOT / "decoder/unpredictable.h").read_text(), re.M))
    documented = set(re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/verification.md").read_text(), re.M))
    assert {row[0] for row in CHOICES} == documented == kinds - {"COUNT"}
