"""What gcc and clang make of the C programs in this folder must run as it does on QEMU.

A seeded sample of the builds runs by default, and all of them with HALFSTEP_THOROUGH=1.
"""

import itertools
import os
import random
from pathlib import Path

import pytest

from beside_qemu import assert_runs_as_on_qemu
from harness import ISAS, compile_guest, must_run

FOLDER = Path(__file__).parent
PROGRAMS = sorted(source.stem for source in FOLDER.glob("*.c"))
COMPILERS = ["gcc", "clang"]
# Only -ffast-math lets a compiler vectorise floating point in AArch32, or any floating-point sum.
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-O3 -ffast-math"]
CPUS = ["cortex-a55", "cortex-a76"]


def builds():
    if os.environ.get("HALFSTEP_THOROUGH") == "1":
        return list(itertools.product(PROGRAMS, COMPILERS, ISAS, LEVELS, CPUS))
    # Each program, each level and each pair of compiler and instruction set comes up at least once.
    generator = random.Random(1)
    targets, levels = list(itertools.product(COMPILERS, ISAS)), LEVELS.copy()
    generator.shuffle(targets)
    generator.shuffle(levels)
    rows = zip(*map(itertools.cycle, (PROGRAMS, targets, levels, CPUS)))
    count = max(len(PROGRAMS), len(targets), len(levels))
    return [(name, *target, level, cpu) for name, target, level, cpu in itertools.islice(rows, count)]


def gcc_flags(isa, cpu):
    """scripts/guest-cc passes -march, with which -mcpu would clash, so the CPU's features are spelt out."""
    if isa == "a64":
        return ["-march=armv8.2-a+fp16+dotprod+rcpc+crypto", f"-mtune={cpu}", "-mno-outline-atomics"]
    return ["-march=armv8.2-a+fp16+dotprod+crypto", f"-mtune={cpu}"]


def clang_flags(isa, cpu):
    if isa == "a64":
        library, flags = "aarch64-linux-gnu", ["--target=aarch64-none-elf"]
    else:
        library, flags = "arm-none-eabi", ["--target=arm-none-eabi", "-mfloat-abi=hard", "-fshort-enums"]
        flags.append("-marm" if isa == "a32" else "-mthumb")
    return [*flags, f"-mcpu={cpu}+fp16", f"-isystem/usr/lib/picolibc/{library}/include"]


@pytest.mark.parametrize("name, compiler, isa, level, cpu", builds())
def test_compiled_program(name, compiler, isa, level, cpu, tmp_path):
    source, program = FOLDER / f"{name}.c", tmp_path / f"{name}.elf"
    if compiler == "gcc":
        compile_guest(isa, program, *gcc_flags(isa, cpu), *level.split(), source, "-lm")
    else:
        must_run("clang-19", *clang_flags(isa, cpu), *level.split(), "-c", source, "-o", tmp_path / "main.o")
        compile_guest(isa, program, tmp_path / "main.o", "-lm")
    assert_runs_as_on_qemu(program)
