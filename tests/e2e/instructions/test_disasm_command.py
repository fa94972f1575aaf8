"""`halfstep disasm`: its input and layout. What each instruction reads as is tested in tests/disasm."""

import pytest

from harness import HALFSTEP, assemble, halfstep, must_run


def words(isa, *arguments, **options):
    return must_run(HALFSTEP, "disasm", "--isa", isa, "--hex", *arguments, **options).stdout.splitlines()


def listing(*arguments):
    """The lines that are not blank, with runs of spaces made single."""
    lines = must_run(HALFSTEP, "disasm", *arguments).stdout.splitlines()
    return [" ".join(line.split()) for line in lines if line]


def test_words():
    assert words("a64", "8b020020", "0xD65F03C0", "17ffffff") == ["add x0, x1, x2", "ret", "b #-4"]
    assert words("t32", "4770", "eb010002", "eb01 0002") == ["bx lr", "add.w r0, r1, r2", "add.w r0, r1, r2"]


def test_it_state_is_carried_from_word_to_word():
    assert words("t32", "bf0c", "1888", "1888", "1888") == [
        "ite eq", "addeq r0, r1, r2", "addne r0, r1, r2", "adds r0, r1, r2"]


def test_unpredictable_is_marked():
    assert words("a32", "e00f0291") == ["mul pc, r1, r2 // unpredictable"]


def test_input_as_editors_save_it():
    assert words("a64", "-", input="\ufeff8B020020\r\n\r\n  0xd65f03c0 ") == ["add x0, x1, x2", "ret"]


@pytest.mark.parametrize("isa, line, problem", [
    ("a64", "nop", "hexadecimal"),
    ("a64", "1 2", "hexadecimal"),
    ("a64", "0x", "hexadecimal"),
    ("a64", "\x1b[2J", "'?[2J'"),
    ("a64", "123456789", "32 bits"),
    ("a64", "0" * 1000, "too long"),
    ("t32", "eb01", "first half"),
    ("t32", "47704770", "16-bit"),
], ids=range(8))
def test_bad_line_is_named(isa, line, problem):
    result = halfstep("disasm", "--isa", isa, "--hex", "-", input=f"0\n{line}\n0\n")
    assert result.returncode == 125 and len(result.stdout.splitlines()) == 1
    assert "line 2" in result.stderr and problem in result.stderr


def test_mapping_symbols_and_targets(tmp_path):
    text = "bl other; .word 0xe12fff1e; other: bx lr; .thumb; .thumb_func; thumb: add.w r0, r1, r2; b thumb; .short 7"
    assert listing(assemble("a32", tmp_path, text)) == [
        "Disassembly of .text:",
        "40000000 <_start>:",
        "40000000: eb000000 bl 0x40000008 <other>",
        "40000004: e12fff1e .word 0xe12fff1e",
        "40000008 <other>:",
        "40000008: e12fff1e bx lr",
        "4000000c <thumb>:",
        "4000000c: eb01 0002 add.w r0, r1, r2",
        "40000010: e7fc b 0x4000000c <thumb>",
        "40000012: 0007 .short 0x0007",
    ]


def test_object_file(tmp_path):
    text = 'bl puts; .section .text.more, "ax"; more: ret'
    assert listing(assemble("a64", tmp_path, text, "-c")) == [
        "Disassembly of .text:",
        "00000000 <_start>:",
        "0: 94000000 bl 0x0 // relocation: puts",
        "Disassembly of .text.more:",
        "00000010 <more>:",
        "10: d65f03c0 ret",
    ]


@pytest.mark.parametrize("strip", ["--strip-all", "--strip-sections"])
def test_stripped_program_follows_its_entry_point(strip, tmp_path):
    program = assemble("t32", tmp_path, "bx lr")
    must_run("llvm-strip-19", strip, program)
    assert listing(program)[1] == "40000000: 4770 bx lr"
