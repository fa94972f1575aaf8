"""U-Boot and EDK2, as Debian ships them for QEMU."""

import os
import re

import pexpect
import pytest

from harness import BUILD, HALFSTEP, ROOT, halfstep, must_run

U_BOOT = {"a64": "/usr/lib/u-boot/qemu_arm64", "a32": "/usr/lib/u-boot/qemu_arm"}
EDK2 = "/usr/share/qemu-efi-aarch64/QEMU_EFI.fd"


def u_boot(commands, *options):
    """The first key stops the countdown. The commands share a line, because a command drops the keys that it finds."""
    result = halfstep("run", "--max-insns", "1G", *options, input=f"\n\n{commands}; poweroff\n")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    return result.stdout


@pytest.mark.parametrize("isa", U_BOOT)
def test_u_boot_runs_commands_and_saves_its_environment(isa):
    output = u_boot("date; setenv a saved; saveenv; md.b 4000004 8", "--isa", isa, "--memory", "512",
                    "--bios", f"{U_BOOT[isa]}/u-boot.bin")
    expected = r"DRAM: +512 MiB.*\n=> .*Date: 2024-01-01.*\nOK\n04000004: [^\n]* a=saved\.\n"
    assert re.search(expected, output, re.S), output


def test_u_boot_runs_from_its_elf_file():
    assert "\n2a\n" in u_boot("setexpr n 6 * 7; echo $n", f"{U_BOOT['a64']}/uboot.elf")


def test_the_examples_in_the_manual(tmp_path):
    """They show only some lines of the output."""
    examples = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", (ROOT / "docs/booting.md").read_text(), re.M)
    assert len(examples) == 4
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    for command, shown in examples:
        result = must_run("sh", "-c", command, cwd=tmp_path, env=environment)
        lines = iter(result.stdout.splitlines())
        assert all(line in lines for line in shown.splitlines()), result.stdout


def test_the_terminal_is_a_serial_line_only_while_firmware_runs():
    run = f"{HALFSTEP} --bios {U_BOOT['a64']}/u-boot.bin"
    with pexpect.spawn("sh", ["-c", f"trap : INT; stty -g; {run}; stty -g"], timeout=120) as terminal:
        before = terminal.readline()
        terminal.expect("Hit any key")
        assert not terminal.getecho()
        terminal.sendintr()
        terminal.expect("interrupted after")
        terminal.expect_exact(before)


def test_edk2_reaches_its_shell_and_keeps_a_variable():
    variable = "setvar Kept -guid 12345678-1234-1234-1234-123456789abc"
    with pexpect.spawn(str(HALFSTEP), ["run", "--bios", EDK2], timeout=120) as shell:
        shell.expect("any other key to continue")
        shell.send("\r")
        for command in f"{variable} -nv -bs =0x1234", variable, "reset -s":
            shell.expect("Shell> ")
            answer = shell.before
            shell.send(command + "\r")
        shell.expect(pexpect.EOF)
    assert b"34 12" in answer and shell.exitstatus == 0
