"""Programs run as their toolchains link them, with no option."""

import pytest

from harness import ISAS, assemble, compile_c, halfstep, must_run

HOSTED = r"""
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int counter = 40;
volatile double x = 1.5;

int main(int argc, char **argv)
{
    char *heap = malloc(HEAP);
    memset(heap, 'h', HEAP);
    strtol("99999999999999999999999", NULL, 10);
    printf("%.2f %c %d %s\n", x * x, heap[HEAP - 1], errno == ERANGE, argv[argc - 1]);
    return counter + 2;
}
"""

FREESTANDING = r"""
static void put(char letter) { *(volatile char *)0x09000000 = letter; }
__attribute__((noinline)) static void count(int n) { volatile int kept = n; if (n) count(n - 1); put('0' + kept); }
static volatile unsigned long block[2] = {0x20026};

void _start(void)
{
    count(3);
    block[1] = 5;
#ifdef __aarch64__
    __asm__ volatile("mov x1, %0; mov x0, #0x20; hlt #0xf000" : : "r"(block) : "x0", "x1", "memory");
#else
    __asm__ volatile("mov r1, %0; mov r0, #0x20; svc %1" : : "r"(block), "i"(TRAP) : "r0", "r1", "memory");
#endif
}
"""

PICOLIBC = ["--specs=picolibc.specs", "--oslib=semihost", "--crt0=semihost", "-DHEAP=8000"]
NEWLIB = ["--specs=rdimon.specs", "-DHEAP=1000000"]
ARM, HARD = "arm-none-eabi-gcc", ["-march=armv8-a+simd", "-mfloat-abi=hard"]
DEFAULT_LINKS = {
    "picolibc-a64": ["aarch64-linux-gnu-gcc", *PICOLIBC],
    "picolibc-a32": [ARM, "-marm", *HARD, *PICOLIBC],
    "picolibc-t32": [ARM, "-mthumb", *HARD, *PICOLIBC],
    "picolibc-armv4t": [ARM, *PICOLIBC],
    "newlib-soft": [ARM, *NEWLIB],
    "newlib-hard": [ARM, *HARD, *NEWLIB],
}
EXIT_A64 = "mov x0, #0x18; adr x1, 9f; hlt #0xf000; .balign 8; 9: .quad 0x20026, 6"
EXIT_AARCH32 = "mov r0, #0x20; adr r1, 9f; svc #{}; .balign 4; 9: .word 0x20026, 6"
EXIT = {"a64": EXIT_A64, "a32": EXIT_AARCH32.format(0x123456), "t32": EXIT_AARCH32.format(0xab)}


def outcome(*arguments):
    result = halfstep("run", *arguments)
    return result.stdout, result.stderr, result.returncode


@pytest.mark.parametrize("isa", ISAS)
def test_guest_cc(isa, tmp_path):
    program = compile_c(isa, tmp_path, HOSTED, "-DHEAP=1000000")
    assert outcome(program, "--", "word") == ("2.25 h 1 word\n", "", 42)


@pytest.mark.parametrize("toolchain", DEFAULT_LINKS)
def test_default_link_with_and_without_symbols(toolchain, tmp_path):
    source, program, stripped = tmp_path / "hosted.c", tmp_path / "p", tmp_path / "s"
    source.write_text(HOSTED)
    must_run(*DEFAULT_LINKS[toolchain], "-O1", source, "-o", program)
    must_run("llvm-strip-19", program, "-o", stripped)
    for file in program, stripped:
        assert outcome(file, "--", "word") == ("2.25 h 1 word\n", "", 42)


@pytest.mark.parametrize("specs", ["aprofile-ve", "aprofile-validation"])
def test_newlib_with_the_mmu_on(specs, tmp_path):
    source, program = tmp_path / "hosted.c", tmp_path / "p"
    source.write_text(HOSTED)
    must_run(ARM, *HARD, f"--specs={specs}.specs", "-DHEAP=1000000", source, "-o", program)
    assert outcome(program, "--", "word") == ("2.25 h 1 word\n", "", 42)


@pytest.mark.parametrize("target", [
    ["--target=aarch64-none-elf"],
    ["--target=armv8a-none-eabi", "-marm", "-DTRAP=0x123456"],
    ["--target=armv8a-none-eabi", "-mthumb", "-DTRAP=0xab"],
], ids=ISAS)
def test_freestanding_clang(target, tmp_path):
    source, program = tmp_path / "free.c", tmp_path / "free.elf"
    source.write_text(FREESTANDING)
    must_run("clang-19", *target, "-O1", "-ffreestanding", "-nostdlib", "-fuse-ld=lld", source, "-o", program)
    assert outcome(program) == ("0123", "", 5)


@pytest.mark.parametrize("target", ["aarch64-linux-gnu", "armv8a-linux-gnueabi"])
def test_position_independent_program_at_address_0(target, tmp_path):
    """Its pointers are filled in, and its ELF header is not taken for a vector table."""
    source, program = tmp_path / "pie.c", tmp_path / "pie.elf"
    source.write_text("""const char *volatile text = "abc";
        void _start(void) { *(volatile char *)0x09000000 = text[1]; *(volatile int *)0x70000000 = 0; }""")
    must_run("clang-19", f"--target={target}", "-fpie", "-pie", "-nostdlib", "-fuse-ld=lld", source, "-o", program)
    result = halfstep("run", "--max-insns", 1000, program)
    assert (result.stdout, result.returncode) == ("b", 126)
    assert "0x70000000, where there is no memory; no exception handler" in result.stderr


@pytest.mark.parametrize("isa, text", [
    ("a64", "mov x0, #0x90000000; mov sp, x0; str x0, [sp, #-16]!"),
    ("a32", "mov sp, #0x80000; push {r0}"),
])
def test_stack_at_an_address_that_only_the_code_knows(isa, text, tmp_path):
    assert outcome(assemble(isa, tmp_path, f"{text}; {EXIT[isa]}")) == ("", "", 6)


@pytest.mark.parametrize("toolchain", ["picolibc-a64", "newlib-soft"])
def test_stray_accesses_still_abort(toolchain, tmp_path):
    source, program = tmp_path / "stray.c", tmp_path / "p"
    source.write_text("#include <stdlib.h>\n"
                      "int main(int n, char **v) { return *(volatile int *)strtoul(v[n - 1], 0, 0); }")
    must_run(*DEFAULT_LINKS[toolchain], source, "-o", program)
    for address in "0x10", "0x30000000", "0xdead0000":
        result = halfstep("run", program, "--", address)
        # picolibc installs no vectors, so nothing can handle the abort.
        assert result.returncode == 126 and address in result.stderr


def test_kernel_linked_at_a_virtual_address_starts_at_the_physical_one(tmp_path):
    script = tmp_path / "kernel.ld"
    script.write_text("SECTIONS { .text : AT(0x40080000) { *(.text) } }")
    program = assemble("a64", tmp_path, EXIT_A64, "-T", script, "-Wl,-Ttext=0xffff000000080000")
    assert outcome(program) == ("", "", 6)


@pytest.mark.parametrize("isa", ISAS)
def test_raw_image(isa, tmp_path):
    image = tmp_path / "image@1.bin"
    must_run("llvm-objcopy-19", "-O", "binary", assemble(isa, tmp_path, f"udf #0; .balign 8; {EXIT[isa]}"), image)
    assert outcome("--isa", isa, "--load", f"{image}@0x80000000", "--entry", "0x80000008") == ("", "", 6)
    _, report, status = outcome("--isa", isa, "--load", f"{image}@0x40000000")
    assert status == 126 and "0x40000000" in report


def test_entry_symbol_chooses_the_instruction_set(tmp_path):
    program = assemble("a32", tmp_path, f"udf #0; .thumb; .thumb_func; other: {EXIT['t32']}")
    assert outcome("--entry", "other", program) == ("", "", 6)


def test_ram_option(tmp_path):
    program = assemble("a64", tmp_path, f"mov x0, #0x80000000; str x0, [x0, #4088]; {EXIT_A64}")
    assert outcome(program)[2] == 126
    assert outcome("--ram", "0x80000000:4K", program) == ("", "", 6)
