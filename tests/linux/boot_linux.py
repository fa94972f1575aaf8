"""Debian's kernels boot to a shell script, run backward, and agree with QEMU. `make boot-linux` runs these."""

import gzip
import json
import re
import stat
import subprocess

import pytest

from harness import BUILD, HALFSTEP, halfstep

INIT = b"""#!/busybox sh
/busybox mkdir /proc && /busybox mount -t proc proc /proc
/busybox echo "machine: $(/busybox uname -m), greeting: $greeting, date: $(/busybox date -I)"
/busybox cat /proc/interrupts
/busybox poweroff -f
"""
MACHINES = {"arm64": "aarch64", "armhf": "armv7l"}
SECONDS = 600


def cpio_entry(name, mode=0, contents=b""):
    """In the "newc" format of Linux's Documentation/driver-api/early-userspace/buffer-format.rst."""
    def padded(part):
        return part + bytes(-len(part) % 4)

    fields = [0, mode, 0, 0, 1, 0, len(contents), 0, 0, 0, 0, len(name) + 1, 0]
    return padded(b"070701" + b"".join(b"%08x" % field for field in fields) + name + b"\0") + padded(contents)


def boot_options(architecture, folder):
    """halfstep's options, which are QEMU's too."""
    files, program = BUILD / "linux" / architecture, stat.S_IFREG | 0o755
    archive = (cpio_entry(b"busybox", program, (files / "busybox").read_bytes()) + cpio_entry(b"init", program, INIT)
               + cpio_entry(b"TRAILER!!!"))
    (folder / "initrd").write_bytes(gzip.compress(archive, 1, mtime=0))
    return ["--kernel", files / "vmlinuz", "--initrd", folder / "initrd", "--append", "greeting=hello panic=-1"]


def assert_has_booted(output, architecture):
    assert f"machine: {MACHINES[architecture]}, greeting: hello, date: 2024-01-01" in output, output
    assert "reboot: Power down" in output


@pytest.mark.parametrize("architecture, options, expected", [
    ("arm64", [], r"[1-9]\d* +GIC-0 +27 Level +arch_timer"),
    ("arm64", ["--gic", "3"], r"[1-9]\d* +GICv3 +27 Level +arch_timer"),
    ("arm64", ["--reset", "el2", "--memory", "5G", "--cpu", "cortex-a53"], r"(?s)/5242880K available.*started at EL2"),
    ("armhf", [], r"[1-9]\d* +GIC-0 +27 Level +arch_timer"),
], ids=["arm64", "arm64-gicv3", "arm64-el2", "armhf"])
def test_boots_and_powers_off(architecture, options, expected, tmp_path):
    result = halfstep("run", *boot_options(architecture, tmp_path), *options, timeout=SECONDS)
    assert (result.returncode, result.stderr) == (0, "")
    assert_has_booted(result.stdout, architecture)
    assert re.search(expected, result.stdout), result.stdout
    assert not re.search(r"WARNING:|Oops|Call trace|Backtrace", result.stdout), result.stdout


@pytest.mark.parametrize("architecture", MACHINES)
def test_debugger_steps_backward_through_a_boot(architecture, tmp_path):
    """The registers and the stack are the same when a step is reached backward as when it was first reached."""
    options = boot_options(architecture, tmp_path)
    total = int(re.search(r"(\d+) instructions", halfstep("run", "--stats", *options, timeout=SECONDS).stderr)[1])
    strides = [total // 2, total // 4, total - total // 2 - total // 4 - 1000, 990]
    look = ['printf "<"', "info registers", "x/32xw $sp", 'printf ">"']
    commands = [command for stride in strides for command in [f"stepi {stride}", *look]]
    commands += [command for stride in strides[:0:-1] for command in [f"reverse-stepi {stride}", *look]]
    result = halfstep("debug", "--batch", *options, *(f"-ex={command}" for command in [*commands, "continue"]),
                      timeout=SECONDS)
    assert result.returncode == 0, result.stderr
    assert_has_booted(result.stdout, architecture)
    states = re.findall(r"^<(.*?)^>", result.stdout, re.S | re.M)
    assert len(set(states)) == len(strides) and states[len(strides):] == states[len(strides) - 2::-1]


@pytest.mark.parametrize("architecture, qemu, cpu", [("arm64", "qemu-system-aarch64", "cortex-a53"),
                                                     ("armhf", "qemu-system-arm", "max")])
def test_first_million_instructions_match_qemu(architecture, qemu, cpu, tmp_path):
    options = [*boot_options(architecture, tmp_path), "--cpu", cpu]
    logging = [qemu, "-M", "virt", "-m", "256M", "-display", "none", "-monitor", "none", "-nic", "none", "-serial",
               "null", "-singlestep", "-d", "in_asm,cpu,nochain", "-D", "/dev/stdout", *options]
    with subprocess.Popen(logging, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as producer:
        try:
            result = subprocess.run([HALFSTEP, "check", "--json", "--max-insns", "1000000", *options, "-"],
                                    stdin=producer.stdout, capture_output=True, timeout=SECONDS)
        finally:
            producer.kill()
    report = json.loads(result.stdout)
    assert (result.returncode, report["compared"]["instructions"]) == (124, 1000000), report
