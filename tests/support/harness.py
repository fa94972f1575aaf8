"""What the tests share: where things are, building guest programs, and running them."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("HALFSTEP_BUILD", "build")
HALFSTEP = BUILD / "halfstep"
ISAS = ["a64", "a32", "t32"]


def shared(name):
    """A path in ../shared, where data that belongs to others may be kept. The test is skipped if it is absent."""
    import pytest  # the scripts that share this module run without it
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs outside data, which is not part of the project: ../shared/{name.partition('/')[0]}")
    return path


def run(*command, timeout=120, **options):
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options.setdefault("text", True)
    return subprocess.run([str(word) for word in command], capture_output=True, timeout=timeout, **options)


def must_run(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, f"{result.args} gave {result.returncode}\n{result.stdout}\n{result.stderr}"
    return result


def halfstep(*arguments, **options):
    return run(HALFSTEP, *arguments, **options)


def qemu(program, *arguments, **options):
    return run(ROOT / "scripts/run-on-qemu", program, *arguments, **options)


def compile_guest(isa, output, *arguments):
    """Build a picolibc program that runs on halfstep and on QEMU's virt board."""
    must_run(ROOT / "scripts/guest-cc", isa, *arguments, "-o", output)
    return output


def harshest_start_up(isa):
    """Sources that put a program with vectors of its own in the least convenient state that any picolibc leaves."""
    return [] if isa == "a64" else [ROOT / "tests/e2e/common/thumb_vectors32.c"]


def compile_c(isa, folder, text, *flags, name="guest"):
    source = folder / f"{name}.c"
    source.write_text(text)
    return compile_guest(isa, folder / f"{name}.{isa}.elf", "-O2", "-g", source, *flags)


def assemble(isa, folder, text, *flags, name="guest"):
    """Build a program with no C library, whose first instruction is the first of `text`, at 0x40000000."""
    if isa == "a64":
        compiler = ["aarch64-linux-gnu-gcc", "-march=armv8.2-a+fp16", "-static", "-Wl,--build-id=none"]
        prologue = ""
    else:
        compiler = ["arm-none-eabi-gcc", "-march=armv8.2-a+fp16", "-mfloat-abi=hard"]
        prologue = ".syntax unified; " + (".arm; " if isa == "a32" else ".thumb; .thumb_func; ")
    source, output = folder / f"{name}.S", folder / f"{name}.{isa}.elf"
    source.write_text(f".text; .global _start; {prologue}_start: {text}\n")
    must_run(*compiler, "-g", "-nostdlib", "-Wl,-n,-Ttext=0x40000000", source, *flags, "-o", output)
    return output
