"""--kernel, --bios and their kin, with small kernels of our own. QEMU says what is right."""

import bz2
import gzip
import json
import lzma
import re
import struct
import zlib
from pathlib import Path

import pytest

from harness import assemble, compile_guest, halfstep, must_run, qemu

HERE = Path(__file__).parent
QEMU = {"a64": "qemu-system-aarch64", "a32": "qemu-system-arm"}
POWER_OFF = "mov x0, #8; movk x0, #0x8400, lsl #16; hvc #0"
EXIT_WITH_X2 = "mov x1, #0x26; movk x1, #2, lsl #16; stp x1, x2, [sp, #-16]!; mov x1, sp; mov x0, #0x18; hlt #0xf000"


def raw(elf):
    must_run("aarch64-linux-gnu-objcopy", "-O", "binary", elf, elf.with_suffix(".bin"))
    return elf.with_suffix(".bin")


def build_kernel(isa, folder, *flags):
    compiler = (["aarch64-linux-gnu-gcc", "-mgeneral-regs-only", "-fpie", "-shared", "-Wl,-Bsymbolic"] if isa == "a64"
                else ["arm-none-eabi-gcc", "-march=armv8-a", "-marm", "-Wl,-Ttext=0x40010000"])
    must_run(*compiler, "-g", "-O1", "-ffreestanding", "-nostdlib", "-fvisibility=hidden", "-T", HERE / "kernel.ld",
             HERE / "kernel.c", *flags, "-o", folder / "kernel.elf")
    return folder / "kernel.elf"


def with_header(text_offset, image_size):
    return [f'-DTEXT_OFFSET="{text_offset}"', f'-DIMAGE_SIZE="{image_size}"']


def on_qemu(isa, *options, machine="virt"):
    return must_run(QEMU[isa], "-M", machine, "-cpu", "max", "-m", "256M", "-display", "none", "-monitor", "none",
                    "-nic", "none", "-serial", "stdio", *options, timeout=30).stdout


def uimage(contents, kind=2, architecture=22, address=0x40400000, compression=0):
    def header(checksum):
        return struct.pack(">7I4B32x", 0x27051956, checksum, 0, len(contents), address, address, zlib.crc32(contents),
                           5, architecture, kind, compression)
    return header(zlib.crc32(header(0))) + contents


def refusal(*arguments):
    result = halfstep(*arguments)
    assert (result.returncode, result.stdout) == (125, ""), result
    return result.stderr


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """With no Image header, as an ELF file. The raw image is beside it."""
    elf = build_kernel("a64", tmp_path_factory.mktemp("kernel"))
    raw(elf)
    return elf


# ---- The boot protocols

@pytest.mark.parametrize("isa, flags, wrap, megabytes", [
    ("a64", [], bytes, 256),
    ("a64", with_header(0, 0x20000), gzip.compress, 64),
    ("a64", with_header(0x80000, 0x8345000), bytes, 1024),
    ("a64", [], lambda image: uimage(gzip.compress(image), compression=1), 256),
    ("a32", [], bytes, 100),
], ids=["raw", "gzipped Image", "large Image", "uImage", "zImage"])
def test_everything_is_where_qemu_puts_it(isa, flags, wrap, megabytes, tmp_path):
    (tmp_path / "kernel").write_bytes(wrap(raw(build_kernel(isa, tmp_path, *flags)).read_bytes()))
    (tmp_path / "initrd").write_bytes(b"the initrd\n".ljust(5000, b"\0"))
    options = ["--kernel", tmp_path / "kernel", "--initrd", tmp_path / "initrd", "--append", "one 'two'=3"]
    result = halfstep("run", "--memory", megabytes, *options, "--max-insns", "1M")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.endswith("the initrd\none 'two'=3\n")
    assert result.stdout == on_qemu(isa, "-m", megabytes, *options)


def test_other_wrappers(kernel, tmp_path):
    """QEMU 7.2 knows no EFI zboot files. It puts a uImage that has no address of its own 32 MiB into RAM."""
    image = kernel.with_suffix(".bin").read_bytes()
    packed = gzip.compress(image)
    zboot = b"MZ\0\0zimg" + struct.pack("<II8x32s8x", 64, len(packed), b"gzip") + packed + b"signature"
    (tmp_path / "zboot").write_bytes(zboot)
    (tmp_path / "initrd").write_bytes(uimage(b"the initrd\n\0", kind=3))
    output = halfstep("--kernel", tmp_path / "zboot", "--initrd", tmp_path / "initrd").stdout
    assert "kernel 40080000\n" in output and "initrd-end 4800000c\nthe initrd\n" in output
    (tmp_path / "uimage").write_bytes(uimage(raw(assemble("a64", tmp_path, "b .")).read_bytes(), kind=14, address=0))
    assert "0x42000040" in halfstep("--kernel", tmp_path / "uimage").stderr


@pytest.mark.parametrize("reset, level", [("warm", 1), ("el2", 2), ("el3", 2)])
def test_a_kernel_starts_below_the_firmware(reset, level, tmp_path):
    call = "hvc" if level == 1 else "smc"
    code = f"mov x0, #0x84000000; {call} #0; mov x9, #0x40100000; mov sp, x9; mrs x2, currentel; {EXIT_WITH_X2}"
    assert halfstep("--reset", reset, "--kernel", raw(assemble("a64", tmp_path, code))).returncode == 4 * level


def test_firmware_fetches_the_kernel_from_fw_cfg(tmp_path):
    """It prints the first word of the tree, and then each item, after reading how long that is."""
    firmware = raw(assemble("a64", tmp_path, f"""
        .macro print size, item
        mov w1, #\\size << 8; strh w1, [x9, #8]; ldr w2, [x9]; mov w1, #\\item << 8; strh w1, [x9, #8]
    1:  ldrb w1, [x9]; strb w1, [x10]; subs w2, w2, #1; b.ne 1b
        .endm
        mov x9, #0x09020000; mov x10, #0x09000000; mov x1, #0x40000000; ldrb w1, [x1, #1]; add w1, w1, #'0'
        strb w1, [x10]; print 0x08, 0x11; print 0x0b, 0x12; print 0x14, 0x15; {POWER_OFF}"""))
    (tmp_path / "kernel").write_bytes(gzip.compress(b"kernel "))
    (tmp_path / "initrd").write_bytes(b"initrd ")
    options = ["--bios", firmware, "--kernel", tmp_path / "kernel", "--initrd", tmp_path / "initrd", "--append", "text"]
    assert halfstep("run", *options).stdout == on_qemu("a64", *options) == "=kernel initrd text\0"


@pytest.mark.parametrize("option, link_address, tree", [
    ([], 0x40100000, 0x40000000), ([], 0x200000, 0x40000000), (["--kernel"], 0x40100000, 0x40000000),
    (["--kernel"], 0x40080000, 0), (["--bios"], 0, 0x40000000),
])
def test_an_elf_file_finds_the_tree_at_a_known_address(option, link_address, tree, tmp_path):
    code = f"mov x1, #{tree}; ldrb w2, [x1]; {EXIT_WITH_X2}"
    assert halfstep(*option, assemble("a64", tmp_path, code, f"-Wl,-Ttext={link_address:#x}")).returncode == 0xd0


def test_an_ordinary_program_has_the_devices_but_aborts_on_a_stray_pointer(tmp_path):
    def load_from(address, *options):
        return halfstep(*options, assemble("a64", tmp_path, f"ldr x1, ={address}; ldrb w2, [x1]; {EXIT_WITH_X2}"))

    assert load_from(0x09010fe0).returncode == 0x31
    assert load_from(0x09010fe0, "--ram", "0x09010000:4K").returncode == 0
    for address in 0, 0x1000, 0x04000000, 0x07ffffff, 0x10000000, 0x0e000000:
        assert f"load from {address:#x}, where there is no memory" in load_from(address).stderr


def test_only_firmware_and_kernels_have_flash(tmp_path):
    code = f"""mov x9, #0x40100000; mov sp, x9; mov x9, #0x04000000; mov w1, #0x70; str w1, [x9]; ldrb w2, [x9]
               {EXIT_WITH_X2}"""
    ordinary, at_0 = assemble("a64", tmp_path, code), assemble("a64", tmp_path, code, "-Wl,-Ttext=0", name="low")
    for program in ordinary, at_0:
        assert "store to 0x4000000, where there is no memory" in halfstep(program).stderr
    ready = 0x80
    assert halfstep("--kernel", ordinary).returncode == halfstep("--load", f"{raw(at_0)}@0").returncode == ready


# ---- Files that can run at any address

def test_a_kernel_that_is_linked_for_address_0_runs_as_its_raw_image_does(kernel):
    expected = on_qemu("a64", "-kernel", kernel.with_suffix(".bin"), "-append", "text")
    assert "DYN (Shared object" in must_run("readelf", "-h", kernel).stdout
    for option in [], ["--kernel"]:
        assert halfstep("--append", "text", *option, kernel).stdout == expected


def test_its_symbols_move_with_it(kernel):
    commands = ["break show", "continue", "continue", "print lines_printed", "print name", "backtrace", "run",
                "info registers pc"]
    for boot in [], ["--kernel", kernel.with_suffix(".bin")]:
        output = halfstep("debug", "--batch", *boot, kernel, *(f"-ex={command}" for command in commands)).stdout
        assert re.search(r'\$1 = 101\n\$2 = 0x4008\w+ "kernel"\n#0 .*show .*kernel.c:\d+\n#1  0x4008\w+ in boot',
                         output)
        assert re.search(r"^pc .*0x\w*4008", output, re.M), output


def test_a_shared_object_with_an_entry_point_runs_where_it_is_linked(tmp_path):
    (tmp_path / "a.S").write_text(f".global _start; _start: ldr x1, 1f; ldr w2, [x1]; {EXIT_WITH_X2}\n"
                                  ".data; 1: .quad 2f; 2: .long 42\n")
    for name, flags in ("program", ["-e_start"]), ("library", ["-e_start", "-Wl,-soname,liba.so"]):
        must_run("aarch64-linux-gnu-gcc", "-nostdlib", "-shared", *flags, tmp_path / "a.S", "-o", tmp_path / name)
    assert halfstep(tmp_path / "program").returncode == 42
    assert "is a shared object" in refusal(tmp_path / "library")


# ---- The other commands

def test_check_follows_a_boot(kernel, tmp_path):
    image = kernel.with_suffix(".bin")
    (tmp_path / "initrd").write_bytes(b"the initrd\n\0")
    options = ["--kernel", image, "--initrd", tmp_path / "initrd"]
    on_qemu("a64", *options, "-singlestep", "-d", "in_asm,cpu,nochain", "-D", tmp_path / "log")
    halfstep("run", *options, "--trace", tmp_path / "tarmac")
    changed = tmp_path / "changed"
    changed.write_bytes(image.read_bytes().replace(b"0123", b"O123"))
    for trace in tmp_path / "log", tmp_path / "tarmac":
        for program in [], [kernel]:
            result = halfstep("check", "--json", *options, trace, *program)
            assert result.returncode == 0 and json.loads(result.stdout)["compared"]["instructions"] > 1000, result
        result = halfstep("check", "--kernel", changed, trace, kernel)
        assert result.returncode == 1 and "kernel.c:" in result.stdout, result
    assert halfstep("check", tmp_path / "tarmac", kernel).returncode == 0


def test_a_boot_is_a_test(kernel, tmp_path):
    image = tmp_path / "kernel"
    image.write_bytes(kernel.with_suffix(".bin").read_bytes())
    assert halfstep("test", "--kernel", image, "--update").returncode == 0
    halfstep("run", "--kernel", image, "--trace", tmp_path / "kernel.tarmac")
    assert "# 1 passed, 0 failed" in halfstep("test", "--kernel", image).stdout
    assert "# 0 passed, 1 failed" in halfstep("test", "--kernel", image, "--append", "more").stdout
    assert "there is one test" in refusal("test", "--kernel", image, kernel, tmp_path / "kernel.out")


def test_a_boot_is_named_after_the_file_that_runs(tmp_path):
    passing = assemble("a64", tmp_path, POWER_OFF, name="passing")
    stuck = assemble("a64", tmp_path, "nop; only_here: b .", name="stuck")
    stuck.with_suffix(".out").write_text("not what the boot prints")
    output = halfstep("test", "--kernel", passing, stuck).stdout
    assert f"\nok 1 - {passing}" in output and "stuck" not in output
    output = halfstep("test", "--kernel", raw(stuck), "--isa", "a64", stuck).stdout
    assert f"not ok 1 - {stuck.with_suffix('.bin')}" in output
    assert "<only_here>" in halfstep("test", "--kernel", assemble("a64", tmp_path, "nop; b ."), stuck).stdout


def test_code_that_was_taken_for_a64_gets_a_hint(tmp_path):
    image = tmp_path / "image"
    image.write_bytes(struct.pack("<I", 0xe3a00000))  # mov r0, #0
    assert "add --isa a32" in halfstep("--kernel", image).stderr
    for options in ["--kernel", image, "--isa", "a64"], [assemble("a64", tmp_path, ".inst 0xe3a00000")]:
        result = halfstep(*options)
        assert result.returncode == 126 and "--isa" not in result.stderr


def test_registers_can_be_given(tmp_path):
    add_up = "mrs x3, tpidr_el1; fcvtzs w4, s1; add x2, x2, x3; add x2, x2, x4"
    program = assemble("a64", tmp_path, f"{add_up}; {EXIT_WITH_X2}")
    assert halfstep("--reg", "x2=0x10", "--reg", "TPIDR_EL1=4", "--reg", "s1=3.5", program).returncode == 23
    for text, cause in ("x2", "NAME=VALUE"), ("x99=1", "x99"), ("w0=0x100000000", "w0"):
        assert cause in refusal("--reg", text, program)


# ---- The device tree

def nodes_of(path):
    """The properties of every node, by its path."""
    nodes, names = {}, []
    for line in must_run("dtc", "-q", "-I", "dtb", "-O", "dts", path).stdout.splitlines()[1:]:
        name, _, value = line.strip().rstrip(";").partition(" = ")
        if name.endswith("{"):
            names.append(name[:-2].strip("/"))
            nodes["/".join(names)] = {}
        elif name == "}":
            names.pop()
        elif name:
            nodes["/".join(names)][name] = value
    return nodes


def with_paths_for_phandles(nodes):
    paths = {properties.pop("phandle")[1:-1]: path for path, properties in nodes.items() if "phandle" in properties}
    return {path: {name: re.sub(r"0x800\w\b", lambda found: paths[found[0]], value)
                   for name, value in properties.items()}
            for path, properties in nodes.items()}


@pytest.mark.parametrize("isa, options, machine", [
    ("a64", [], "virt"), ("a32", [], "virt"),
    ("a64", ["--reset", "el2", "--gic", "3"], "virt,virtualization=on,gic-version=3"),
    ("a64", ["--reset", "el3"], "virt,virtualization=on,secure=on"),
])
def test_the_tree_says_what_qemus_does(isa, options, machine, tmp_path):
    (tmp_path / "bios").write_bytes(bytes(4))
    common = ["--bios", tmp_path / "bios"]
    result = halfstep("--isa", isa, "--memory", "2G", *options, *common, "--dump-dtb", tmp_path / "ours")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    on_qemu(isa, "-m", "2G", *common, machine=f"{machine},acpi=off,dumpdtb={tmp_path}/theirs")
    ours, theirs = (with_paths_for_phandles(nodes_of(tmp_path / name)) for name in ("ours", "theirs"))
    absent = r"/platform-bus|/gpio-keys|/cpus/cpu-map|/intc@\w+/"
    assert {path for path in theirs if not re.match(absent, path)} <= set(ours)
    if "el3" not in options:  # QEMU has one node for both banks
        assert ours.pop("/flash@4000000")["reg"][1:] == theirs["/flash@0"]["reg"].split(" ", 4)[4]
    differences = {(path.split("@")[0], name) for path in ours for name in {*ours[path], *theirs[path]}
                   if ours[path].get(name) != theirs[path].get(name)}
    allowed = {("/flash", "reg"), ("/cpus/cpu", "compatible"), ("/pcie", "msi-map"),
               *((node, seed) for node in ("/chosen", "/secure-chosen") for seed in ("rng-seed", "kaslr-seed"))}
    if options:  # a GIC without the virtualization extensions
        allowed |= {("/intc", "interrupts"), ("/intc", "reg")}
    assert differences <= allowed


def test_with_no_program_the_tree_is_that_of_a_boot(tmp_path):
    (tmp_path / "bios").write_bytes(bytes(4))
    halfstep("--dump-dtb", tmp_path / "bare")
    halfstep("--dump-dtb", tmp_path / "booted", "--bios", tmp_path / "bios")
    assert "/flash@0" in nodes_of(tmp_path / "bare") and nodes_of(tmp_path / "bare") == nodes_of(tmp_path / "booted")


@pytest.mark.parametrize("command, option", [("run", "--trace"), ("run", "--pass-on"), ("test", "--junit")])
def test_a_dump_refuses_the_options_of_a_run(command, option, tmp_path):
    assert f"cannot be used with {option}" in refusal(command, "--dump-dtb", tmp_path / "tree", option, tmp_path / "x")
    assert not list(tmp_path.iterdir())


def compile_tree(folder, text):
    must_run("dtc", "-q", "-o", folder / "given.dtb", "-O", "dtb", "-", input=f"/dts-v1/; / {{ {text} }};")
    return folder / "given.dtb"


def test_a_given_tree_gets_the_memory_and_the_choices(kernel, tmp_path):
    given = compile_tree(tmp_path, """#address-cells = <1>; #size-cells = <1>; model = "mine";
                                      memory@0 { device_type = "memory"; reg = <0 16>; }; memory@100 { };""")
    options = ["--kernel", kernel.with_suffix(".bin"), "--dtb", given, "--append", "text", "--memory", "32M"]
    assert halfstep(*options).stdout.endswith("no initrd\ntext\n")
    assert halfstep(*options, "--dump-dtb", tmp_path / "dumped").returncode == 0
    nodes = nodes_of(tmp_path / "dumped")
    assert set(nodes) == {"", "/chosen", "/memory@40000000", "/psci"} and nodes[""]["model"] == '"mine"'
    assert nodes["/memory@40000000"]["reg"] == "<0x40000000 0x2000000>"
    assert "cannot be added to the tree" in refusal(*options, "--memory", "4G")


# ---- The devices

@pytest.fixture(scope="module", params=["a64", "a32"])
def board_program(request, tmp_path_factory):
    return compile_guest(request.param, tmp_path_factory.mktemp("board") / "board.elf", "-Og", "-g", HERE / "board.c")


def test_devices_answer_as_qemus_do(board_program):
    expected = qemu(board_program)
    assert expected.returncode == 0 and "PCIe slot" in expected.stdout
    # QEMU 7.2 goes on running code that has since been programmed over.
    before, _, after = re.split(r"(the code gives \d)(?!.*the code gives)", expected.stdout, flags=re.S)
    result = halfstep("--kernel", board_program)
    assert (result.stdout, result.returncode) == (f"{before}the code gives 9{after}", 0), result.stderr


def test_flash_goes_back_in_time(board_program):
    look = "x/2xw 0x4041000"
    commands = ["break run_from_flash", "continue", look, "continue", look, "tbreak clock", "continue", look,
                "reverse-continue", look, "reverse-continue", look, "delete", "break clock", "continue", look]
    result = halfstep("debug", "--batch", "--kernel", board_program, *(f"-ex={command}" for command in commands))
    erased, seven, nine, *again = re.findall(r"^0x0*4041000:\s+(\w+)", result.stdout, re.M)
    assert erased == "0xffffffff" and len({erased, seven, nine}) == 3 and again == [seven, erased, nine], result


def test_a_trace_of_the_devices_checks(board_program, tmp_path):
    halfstep("--kernel", board_program, "--trace", tmp_path / "trace")
    result = halfstep("check", "--kernel", board_program, tmp_path / "trace")
    assert result.returncode == 0, result.stdout


# The last command goes to the word's own address, as a driver's does.
PROGRAM_FLASH = """mov x9, #0x40100000; mov sp, x9
    .macro program address, value
    ldr x9, =\\address; mov w1, #0x40; str w1, [x9]; ldr w1, =\\value; str w1, [x9]; mov w1, #0xff; str w1, [x9]
    .endm
"""
RUN_FROM_FLASH = "program 0x4000000, 0xd2800542; program 0x4000004, 0xd65f03c0; mov x9, #0x4000000; blr x9"
TABLES_IN_FLASH = """program 0x4001000, 0x401; program 0x4001008, 0x40000401; mov x9, #0x4000000; add x9, x9, #0x1000
    msr ttbr0_el1, x9; mov x1, #0xff; msr mair_el1, x1; ldr x1, =0x800020; msr tcr_el1, x1
    mrs x1, sctlr_el1; orr x1, x1, #1; msr sctlr_el1, x1; isb; mov x2, #42"""


@pytest.mark.parametrize("code", [RUN_FROM_FLASH, TABLES_IN_FLASH], ids=["code", "tables"])
def test_check_follows_what_was_programmed_into_flash(code, tmp_path):
    program = assemble("a64", tmp_path, f"{PROGRAM_FLASH} {code}; {EXIT_WITH_X2}")
    must_run("aarch64-linux-gnu-gcc", "-nostdlib", "-shared", "-T", HERE / "kernel.ld", tmp_path / "guest.S", "-o",
             tmp_path / "dynamic")
    for options in ["--kernel", program], [tmp_path / "dynamic"]:
        assert halfstep("run", "--trace", tmp_path / "trace", *options).returncode == 42
        result = halfstep("check", tmp_path / "trace", *options)
        assert result.returncode == 0, result.stdout


def test_check_still_compares_code_in_ram_at_the_address_of_flash(tmp_path):
    code = f"mov x9, #0x4000000; str xzr, [x9, #0x800]; mov x2, #42; {EXIT_WITH_X2}"
    traced = assemble("a64", tmp_path, code, "-Wl,-Ttext=0x4000000")
    other = assemble("a64", tmp_path, code.replace("#42", "#43"), "-Wl,-Ttext=0x4000000", name="other")
    halfstep(traced, "--trace", tmp_path / "trace")
    assert "is this the program that was traced?" in halfstep("check", tmp_path / "trace", other).stdout


@pytest.mark.parametrize("address, length, is_done", [
    (0x40200000, 4 + (64 << 10), True), (0x40200000, 5 + (64 << 10), False), (0x40200000, 2**32 - 1, False),
    (0x04000000, 4, False), (0x0e000000, 4, False),
])
def test_dma_is_bounded_and_reaches_only_non_secure_ram(address, length, is_done, tmp_path):
    """It reads the signature, and exits with the first byte of the buffer plus the error bit."""
    request = ", ".join(map(str, struct.pack(">IIQ", 0x0a, length, address)))
    program = assemble("a64", tmp_path, f"""
        mov x9, #0x40100000; mov sp, x9; ldr x8, ={address}; ldrb w2, [x8]
        adr x3, 1f; rev x1, x3; mov x9, #0x09020000; str x1, [x9, #16]
        ldrb w2, [x8]; ldrb w1, [x3, #3]; add w2, w2, w1; {EXIT_WITH_X2}; .balign 8; 1: .byte {request}""")
    assert halfstep("--reset", "el3", "--kernel", program).returncode == (ord("Q") if is_done else 1)
    if is_done:
        halfstep("run", program, "--trace", tmp_path / "trace")
        assert halfstep("check", tmp_path / "trace", program).returncode == 0


def test_the_clock_wakes_a_guest_after_a_year(tmp_path):
    program = assemble("a64", tmp_path, f"""
        mov x9, #0x08000000; mov w1, #1; str w1, [x9]; mov w2, #4; str w2, [x9, #0x104]
        mov x9, #0x08010000; str w1, [x9]; mov w2, #0xff; str w2, [x9, #4]
        mov x9, #0x09010000; ldr w3, [x9]; ldr w4, =366 * 86400; add w4, w3, w4; str w4, [x9, #4]; str w1, [x9, #0x10]
        wfi; ldr w4, [x9]; ldr w5, [x9, #0x18]; done: {POWER_OFF}""")
    output = halfstep("debug", "--batch", program, "-ex=break done", "-ex=continue",
                      '-ex=printf "%d %d %d\\n", $w3, $w4, $w5').stdout
    assert output.endswith("1704067200 1735689600 1\n")  # the first seconds of 2024 and 2025


@pytest.mark.parametrize("address", [0x0e000000, 0x0efffff8, 0x09040018, 0x090b0400, 0x100])
def test_only_secure_state_reaches_secure_memory(address, tmp_path):
    """The load works at EL3, as often as makes it fast, and aborts at Non-secure EL1. The handler powers off."""
    firmware = raw(assemble("a64", tmp_path, f"""
        ldr x9, ={address}; mov x10, #0x09000000; mov x3, #200; 1: ldr w1, [x9]; subs x3, x3, #1; b.ne 1b
        mov x1, #0x40200000; adr x2, lower; ldp x3, x4, [x2]; stp x3, x4, [x1]; ldp x3, x4, [x2, #16]
        stp x3, x4, [x1, #0x200 - 16]; add x2, x1, #0x200; stp x3, x4, [x2]; msr vbar_el1, x1; msr elr_el3, x1
        mov x1, #0x401; msr scr_el3, x1; mov x1, #1 << 31; msr hcr_el2, x1; mov x1, #0x3c5; msr spsr_el3, x1
        adr x1, _start; msr vbar_el3, x1; eret
        .balign 16; lower: ldr w1, [x9]; mov w1, #'r'; strb w1, [x10]; smc #0
        mrs x1, esr_el1; add w1, w1, #'A' - 0x10; strb w1, [x10]; smc #0
        .ltorg; .org 0x400; mov x9, #0x090b0000; mov w1, #1; str w1, [x9, #0x400]; str w1, [x9, #4]; b ."""))
    result = halfstep("--reset", "el3", "--bios", firmware)
    assert (result.stdout, result.returncode) == ("A", 0), result.stderr
    assert on_qemu("a64", "--bios", firmware, machine="virt,secure=on,virtualization=on") == "A"


def test_the_secure_uart_prints_but_takes_no_input(tmp_path):
    program = assemble("a64", tmp_path, f"""mov x9, #0x40100000; mov sp, x9; mov x9, #0x09040000; mov w1, #'S'
                                            strb w1, [x9]; ldr w2, [x9]; {EXIT_WITH_X2}""")
    result = halfstep("--reset", "el3", program, input="x")
    assert (result.stdout, result.returncode) == ("S", 0)


# ---- What cannot be booted

def test_several_cores_are_refused_by_name(kernel, tmp_path):
    assert "only one core" in refusal("--smp", "2", kernel)
    assert halfstep("--smp", "1", kernel).returncode == 0
    tree = compile_tree(tmp_path, 'cpus { cpu@0 { device_type = "cpu"; }; cpu@1 { device_type = "cpu"; }; };')
    assert "describes 2 processors" in refusal("--dtb", tree, kernel)
    start_another = "mov x0, #3; movk x0, #0xc400, lsl #16; mov x1, #1; hvc #0;"
    result = halfstep(assemble("a64", tmp_path, f"{start_another * 2} neg x2, x0; {EXIT_WITH_X2}"))
    assert result.returncode == 2 and result.stderr.count("halfstep simulates only one") == 1


def image_header(text_offset=0, size=4096, flags=0):
    return struct.pack("<8xQQQ24x4s4x", text_offset, size, flags, b"ARM\x64")


UNUSABLE = [
    ("--kernel", gzip.compress(bytes(range(99)))[:-12], "gzip cannot unpack it"),
    ("--kernel", gzip.compress(b""), "empty kernel"),
    ("--kernel", gzip.compress(b"\x7fELF"), "holds an ELF file"),
    ("--kernel", b"\xfd7zXZ\0", "compressed with xz"),
    ("--kernel", bz2.compress(bytes(99)), "compressed with bzip2"),
    ("--kernel", lzma.compress(bytes(99), lzma.FORMAT_ALONE), "compressed with lzma"),
    ("--kernel", b"\x02\x21\x4c\x18", "compressed with lz4"),
    ("--kernel", b"\x89LZO\0", "compressed with lzop"),
    ("--kernel", bytes(0x202) + b"HdrS", "for x86"),
    ("--kernel", image_header(flags=1), "big-endian"),
    ("--kernel", image_header(text_offset=2**64 - 4096), "impossible offset"),
    ("--kernel", image_header(size=255 << 20), "does not fit in RAM"),
    ("--kernel", uimage(bytes(8))[:-1], "truncated"),
    ("--kernel", uimage(bytes(8), kind=3), "not a kernel"),
    ("--kernel", uimage(bytes(8), architecture=3), "not Arm"),
    ("--kernel", uimage(bytes(8), address=0x09000000), "does not fit in RAM"),
    ("--kernel", (256 << 20) + 1, "too large"),
    ("--bios", (64 << 20) + 1, "the flash holds 64 MiB"),
    ("--bios", b"", "is empty"),
    ("--initrd", (128 << 20) + 1, "does not fit in RAM"),
    ("--initrd", uimage(bytes(8)), "not a ramdisk"),
    ("--dtb", b"/dts-v1/; / { model = \"the source of a tree\"; };", "dtc makes one"),
    ("--dtb", struct.pack(">10I", 0xd00dfeed, 4096, 56, 64, 40, 17, 16, 0, 0, 8), "truncated or corrupt"),
]


@pytest.mark.parametrize("option, contents, cause", UNUSABLE, ids=[f"{row[0]} {row[2]}" for row in UNUSABLE])
def test_an_unusable_file_is_named(option, contents, cause, kernel, tmp_path):
    """A number stands for that many zeros."""
    with open(tmp_path / "bad", "wb") as file:
        file.truncate(contents) if isinstance(contents, int) else file.write(contents)
    message = refusal("--kernel", kernel, option, tmp_path / "bad")
    assert f"{tmp_path}/bad: " in message and cause in message


def test_a_branch_is_not_taken_for_the_start_of_an_lzma_file(tmp_path):
    image = raw(assemble("a64", tmp_path, f"b 1f; .org 4 * 0x5d; 1: {POWER_OFF}"))
    assert image.read_bytes().startswith(b"\x5d\0\0") and halfstep("--kernel", image).returncode == 0


def test_options_that_cannot_be_met(kernel, tmp_path):
    program = assemble("a64", tmp_path, "b .")
    assert "is an AArch64 program" in refusal("--kernel", kernel, "--isa", "a32")
    assert "an initrd needs a kernel" in refusal("--bios", program, "--initrd", program)
    assert "no room for a device tree" in refusal("--append", "text", program)
    assert "is not an ELF file" in refusal("--kernel", kernel, HERE / "kernel.ld")
    assert "multiple of 4 KiB" in refusal("--memory", "0x100001", program)
    assert "minimum" in refusal("--memory", "4K", program)


@pytest.mark.parametrize("option", ["--bios", "--kernel", "--initrd", "--dtb"])
def test_an_input_is_not_overwritten(option, kernel, tmp_path):
    precious = compile_tree(tmp_path, "")
    before = precious.read_bytes()
    refusal("--kernel", kernel, option, precious, "--dump-dtb", precious)
    assert precious.read_bytes() == before
