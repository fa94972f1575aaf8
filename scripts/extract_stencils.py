#!/usr/bin/env python3
"""Turn the compiler's assembly for stencils into the C tables of sim/core/stitch/stencil.h.

Each function is split into a hot and a cold part and assembled, and its relocations become its holes. A function
that cannot be moved about is left out, so that its op runs by its handler; the output's last lines say which.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

FUNCTION = re.compile(r"^(stencil_\w+):[^\n]*\n(.*?)^\s*\.size\s+\1\b[^\n]*", re.M | re.S)
NEXT = "jmp hole_next"
OPPOSITES = dict(pair for a, b in map(str.split, "e ne,s ns,o no,p np,b ae,be a,l ge,le g,b nb,c nc".split(","))
                 for pair in ((f"j{a}", f"j{b}"), (f"j{b}", f"j{a}")))
SECTION_HOLES = {".hot": "HOT", ".cold": "COLD", ".constants": "CONSTANTS"}
# objcopy will not dump an empty section.
OPENING = '.section .hot,"ax"\nnop\n.section .cold,"ax"\nnop\n.section .constants,"a"\n.byte 0\n'
MAX_BYTES, MAX_HOLES, MAX_JUMP_END = 4096, 255, 255


class Unusable(Exception):
    """Why a function cannot be a stencil."""


@dataclass(frozen=True)
class Hole:
    offset: int
    kind: str
    type: str
    addend: int

    @property
    def is_checked(self) -> bool:
        return self.type == "NONE" or (self.kind == "IMM" and self.type != "64")


@dataclass
class Stencil:
    falls_through: bool
    hot: bytes = b""
    cold: bytes = b""
    holes: list[Hole] = field(default_factory=list)


# ---- The assembly

def read_lines(body: str) -> list[str]:
    """Labels and instructions. Padding would be of no use once the code is moved."""
    body = re.sub(r"lea([lq])\s+(hole_(?!op)[^(]*)\(%rip\)", r"mov\1 $\2", body)  # a number is no address
    lines = (" ".join(line.split("#")[0].split()) for line in body.splitlines())
    return [line for line in lines if line and not re.match(r"\.(p2align|align|cfi_|loc |Lfunc_|LF[BE])", line)]


def is_exit(line: str) -> bool:
    return bool(re.match(r"jmpq? |retq?$", line))


def shorten_exits(lines: list[str]) -> list[str]:
    """Compilers reach a jump to a hole by another jump, where one conditional jump would do."""
    exits = {label[:-1]: line[4:] for label, line in zip(lines, lines[1:])
             if label.endswith(":") and line.startswith("jmp hole_")}
    jumps = (line.partition(" ") for line in lines)
    lines = [f"{mnemonic} {exits[target]}" if target in exits else line
             for line, (mnemonic, _, target) in zip(lines, jumps)]
    used = set(re.findall(r"\.L\w+\b(?!:)", "\n".join(lines)))
    kept: list[str] = []
    for line in lines:
        if (line[:-1] in used) if line.endswith(":") else not (kept and is_exit(kept[-1])):
            kept.append(line)
    for i, (branch, jump) in enumerate(zip(kept, kept[1:])):
        mnemonic, _, target = branch.partition(" ")
        if target == "hole_next" and mnemonic in OPPOSITES and jump.startswith("jmp hole_"):
            kept[i:i + 2] = [f"{OPPOSITES[mnemonic]} {jump[4:]}", NEXT]
    return kept


def versions(name: str, body: str) -> dict[str, str]:
    """The best first. One that reaches memory has another, for a flat TLB, which needs labels of its own."""
    if "is_flat" not in body:
        return {name: body}
    flat = re.sub(r"(\.L(BB)?\d\w*)", r"\1_flat", body.replace("is_flat", "1"))
    return {f"{name}_flat": f".reloc ., R_X86_64_NONE, hole_flat + 1\n{flat}", name: body.replace("is_flat", "0")}


def split_function(name: str, body: str) -> tuple[str, Stencil]:
    """The compiler puts the likely path first, so the hot part ends where that goes on to the next op."""
    lines = shorten_exits(read_lines(body))
    if any(re.search(r"^(call|push)|%rsp", line) for line in lines):
        raise Unusable("it uses the stack")
    exits = [i for i, line in enumerate(lines) if is_exit(line) and not line.startswith("jmp .L")]
    falls_through = NEXT in lines
    end = lines.index(NEXT) if falls_through else exits[0] + 1
    parts = {"hot": lines[:end], "cold": lines[end + falls_through:]}
    text = "".join("\n".join([f'.pushsection .{part},"ax"', f"{name}.{part}:", *code,
                              f".size {name}.{part}, .-{name}.{part}", ".popsection", ""])
                   for part, code in parts.items())
    return f"{name}:\n{text}", Stencil(falls_through)


# ---- The object file

@dataclass
class ObjectFile:
    sections: dict[str, bytes]
    parts: dict[str, range]  # where NAME.hot and NAME.cold are in their sections
    relocations: dict[str, dict[int, list[tuple[str, str, int]]]]  # type, symbol and addend, by section and offset


def assemble(text: str, tools: argparse.Namespace) -> ObjectFile:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "stencils.o"
        subprocess.run([*shlex.split(tools.cc), "-c", "-x", "assembler", "-", "-o", path], input=text, text=True,
                       check=True)
        subprocess.run([tools.objcopy, *(f"--dump-section={name}={folder}/{name}" for name in SECTION_HOLES), path],
                       check=True)
        sections = {name: (Path(folder) / name).read_bytes() for name in SECTION_HOLES}
        listing = subprocess.check_output([tools.readelf, "--wide", "--syms", "--relocs", path], text=True)
    symbols = re.findall(r"^ *\d+: (\w+) +(\d+) .* (\w+\.(?:hot|cold))$", listing, re.M)
    relocations: dict[str, dict[int, list[tuple[str, str, int]]]] = defaultdict(lambda: defaultdict(list))
    for section, rows in re.findall(r"'\.rela(\S+)'(.*?)\n\n", listing, re.S):
        for offset, kind, symbol, sign, addend in re.findall(r"^(\w+) +\w+ +R_X86_64_(\w+) +\w+ +(\S+) ([-+]) (\w+)$",
                                                             rows, re.M):
            relocations[section][int(offset, 16)].append((kind.replace("PLT", "PC"), symbol, int(sign + addend, 16)))
    parts = {name: range(int(start, 16), int(start, 16) + int(size)) for start, size, name in symbols}
    return ObjectFile(sections, parts, relocations)


def make_hole(offset: int, kind: str, symbol: str, addend: int, bases: dict[str, int]) -> Hole:
    if symbol in SECTION_HOLES and kind == "PC32":
        return Hole(offset, SECTION_HOLES[symbol], kind, addend + bases[symbol])
    if not symbol.startswith("hole_"):
        raise Unusable(f"it needs the address of {symbol}")
    is_code = symbol in ("hole_next", "hole_give_up", "hole_target", "hole_skip", "hole_op")
    if is_code != (kind == "PC32") or not -2**31 <= addend < 2**(32 if kind == "NONE" else 31):
        raise Unusable(f"it uses {symbol} in a way that cannot be patched")
    return Hole(offset, symbol[5:].upper().replace("LISTED_", "LISTED + "), kind, addend)


def read_stencil(name: str, stencil: Stencil, file: ObjectFile, constants_start: int) -> None:
    hot, cold = file.parts[f"{name}.hot"], file.parts[f"{name}.cold"]
    stencil.hot, stencil.cold = file.sections[".hot"][hot.start:hot.stop], file.sections[".cold"][cold.start:cold.stop]
    bases = {".hot": -hot.start, ".cold": -cold.start, ".constants": constants_start}
    places = [*((".hot", offset) for offset in hot), *((".cold", offset) for offset in cold)]
    holes = [make_hole(position, *relocation, bases) for position, (section, offset) in enumerate(places)
             for relocation in file.relocations[section].get(offset, ())]
    for hole in holes:
        start = hole.addend - constants_start
        if hole.kind == "CONSTANTS" and any(start <= place < start + 64 for place in file.relocations[".constants"]):
            raise Unusable("one of its constants has a hole")
    stencil.holes = sorted(holes, key=lambda hole: not hole.is_checked)
    jumps = [hole.offset + 4 for hole in holes if hole.kind in ("TARGET", "SKIP")]
    if len(places) > MAX_BYTES or len(holes) > MAX_HOLES:
        raise Unusable("it is too long")
    if len(jumps) > 1 or any(end > min(len(hot), MAX_JUMP_END) for end in jumps):
        raise Unusable("its branch is not one jump in its hot part")


# ---- The tables

@dataclass
class Tables:
    stencils: dict[str, Stencil] = field(default_factory=dict)
    constants: bytes = b""
    left_out: dict[str, str] = field(default_factory=dict)

    def add_file(self, text: str, tools: argparse.Namespace) -> None:
        stencils = {}

        def rewrite(function: re.Match[str]) -> str:
            replacement = ""
            for name, body in versions(function[1], function[2]).items():
                try:
                    text, stencils[name] = split_function(name, body)
                    replacement += text
                except Unusable as reason:
                    self.left_out[name] = str(reason)
            return replacement

        text = re.sub(r"^\s*\.section\s+\.rodata.*", ".section .constants", FUNCTION.sub(rewrite, text), flags=re.M)
        file = assemble(OPENING + text, tools)
        for name, stencil in stencils.items():
            try:
                read_stencil(name, stencil, file, len(self.constants))
                self.stencils[name] = stencil
            except Unusable as reason:
                self.left_out[name] = str(reason)
        self.constants += file.sections[".constants"] + bytes(-len(file.sections[".constants"]) % 64)

    def source(self) -> str:
        code, holes, rows = bytearray(), list[Hole](), defaultdict(list)
        for name, stencil in self.stencils.items():
            kinds = {hole.kind: hole.offset + 4 for hole in stencil.holes}
            members = [len(code), len(holes), len(stencil.hot), len(stencil.cold), len(stencil.holes),
                       sum(hole.is_checked for hole in stencil.holes), kinds.get("TARGET", kinds.get("SKIP", 0)),
                       True, "GIVE_UP" in kinds, "SKIP" in kinds, stencil.falls_through]
            handler, _, choice = name.removeprefix("stencil_").partition("__choice_")
            rank = int(choice.removesuffix("_flat") or 0), not choice.endswith("_flat")
            rows[handler].append((rank, f"{{{', '.join(str(int(member)) for member in members)}}}"))
            code += stencil.hot + stencil.cold
            holes += stencil.holes
        return "\n".join([
            "/* Generated by scripts/extract_stencils.py. */", '#include "sim/core/stitch/stencil.h"',
            f"const uint8_t stencil_code[] = {c_string(code)};",
            f"const uint8_t stencil_constants[] = {c_string(self.constants)};",
            f"const size_t stencil_constants_size = {len(self.constants)};",
            "const Hole stencil_holes[] = {",
            *(f"{{{h.offset}, HOLE_{h.kind}, HOLE_TYPE_{h.type}, {h.addend}}}," for h in holes), "{0}};",
            *(f"const Stencil stencils_{handler}[] = {{{', '.join(row for _, row in sorted(choices))}, {{0}}}};"
              for handler, choices in rows.items()),
            *(f"/* Left out {name}: {reason}. */" for name, reason in self.left_out.items()), ""])


def c_string(data: bytes | bytearray) -> str:
    return "\n".join('"' + "".join(f"\\x{byte:02x}" for byte in data[start:start + 32]) + '"'
                     for start in range(0, len(data) + 1, 32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in ("cc", "objcopy", "readelf"):
        parser.add_argument(f"--{tool}", default=tool)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE.s")
    options = parser.parse_args()
    tables = Tables()
    for path in options.files:
        tables.add_file(path.read_text(encoding="utf-8"), options)
    sys.stdout.write(tables.source())


if __name__ == "__main__":
    main()
