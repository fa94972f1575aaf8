"""The extractor accepts only code that can be moved, and finds all of its holes."""

import platform
import re
import sys

import pytest

from harness import ROOT, must_run

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="stencils are for x86-64")

CONSTANTS = ".section .rodata.cst8\n.LC0: .quad 7\n.zero 128\n.LC1: .quad hole_imm\n"


def extract(body, folder):
    lines = body.replace(";", "\n")
    (folder / "one.s").write_text(f".text\nstencil_one:\n{lines}\n.size stencil_one, .-stencil_one\n{CONSTANTS}")
    return must_run(sys.executable, ROOT / "scripts/extract_stencils.py", folder / "one.s").stdout


def holes_of(tables):
    return re.findall(r"\{(\d+), HOLE_(\w+), HOLE_TYPE_(\w+), (-?\d+)\}", tables)


def test_a_taken_branch_becomes_one_jump(tmp_path):
    tables = extract("cmpq $hole_imm + 3, hole_x_n(%rdi); je .L1; jmp hole_target; .L1:; jmp hole_next", tmp_path)
    code = bytes.fromhex("48 81 bf 00000000 00000000  0f 85 00000000")  # cmpq, and jne
    assert "".join(f"\\x{byte:02x}" for byte in code) + '"' in tables
    assert holes_of(tables) == [("7", "IMM", "32S", "3"), ("3", "X_N", "32S", "0"), ("13", "TARGET", "PC32", "-4")]


def test_what_follows_the_usual_way_is_cold(tmp_path):
    tables = extract("js .L1; .L2:; nop; jmp hole_next; .L1:; movq .LC0(%rip), %rax; jmp .L2", tmp_path)
    assert [hole[:2] for hole in holes_of(tables)] == [("2", "COLD"), ("10", "CONSTANTS"), ("15", "HOT")]


@pytest.mark.parametrize("body, reason", [
    ("call memcpy", "it uses the stack"),
    ("movq %rax, -8(%rsp)", "it uses the stack"),
    ("movq table(,%rax,8), %rax", "it needs the address of table"),
    ("movq .LC1(%rip), %rax", "one of its constants has a hole"),
    ("movq $hole_op, %rax", "it uses hole_op in a way that cannot be patched"),
    ("je hole_target; js hole_target", "its branch is not one jump in its hot part"),
])
def test_code_that_cannot_be_moved_is_left_out(body, reason, tmp_path):
    tables = extract(f"{body}; jmp hole_next", tmp_path)
    assert f"Left out stencil_one: {reason}." in tables and "stencils_one" not in tables
