"""Booting Debian's kernels to a BusyBox script that powers off, for the benchmark and for `make boot-linux`."""

import gzip
import stat
from pathlib import Path

INIT = b"""#!/busybox sh
/busybox mkdir /proc && /busybox mount -t proc proc /proc
/busybox echo "machine: $(/busybox uname -m), greeting: $greeting, date: $(/busybox date -I)"
/busybox cat /proc/interrupts
/busybox poweroff -f
"""
MACHINES = {"arm64": "aarch64", "armhf": "armv7l"}


def cpio_entry(name: bytes, mode: int = 0, contents: bytes = b"") -> bytes:
    """In the "newc" format of Linux's Documentation/driver-api/early-userspace/buffer-format.rst."""
    def padded(part: bytes) -> bytes:
        return part + bytes(-len(part) % 4)

    fields = [0, mode, 0, 0, 1, 0, len(contents), 0, 0, 0, 0, len(name) + 1, 0]
    return padded(b"070701" + b"".join(b"%08x" % field for field in fields) + name + b"\0") + padded(contents)


def boot_options(files: Path, initrd: Path, command_line: str) -> list[str | Path]:
    """Writes `initrd`, and returns halfstep's options, which are QEMU's too. `files` has vmlinuz and busybox."""
    program = stat.S_IFREG | 0o755
    archive = (cpio_entry(b"busybox", program, (files / "busybox").read_bytes()) + cpio_entry(b"init", program, INIT)
               + cpio_entry(b"TRAILER!!!"))
    initrd.write_bytes(gzip.compress(archive, 1, mtime=0))
    return ["--kernel", files / "vmlinuz", "--initrd", initrd, "--append", f"{command_line} panic=-1"]
