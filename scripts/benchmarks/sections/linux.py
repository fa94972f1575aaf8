"""Booting Debian's kernels to a shell script and powering off, beside QEMU."""

from benchmarks import speed_up
from benchmarks.linux import MACHINES, boot_options
from benchmarks.session import BenchmarkError, Command, Session, Table

MUST_REACH, AIM = 1.2, 2
# QEMU is slow at the pointer authentication and SVE of its AArch64 `max`, which halfstep's does not have.
QEMU_AND_CPU = {"arm64": ("qemu-system-aarch64", "cortex-a53"), "armhf": ("qemu-system-arm", "max")}
# Only QEMU gives a seed for KASLR, and with one the kernel would also isolate its page tables, at a cost.
COMMAND_LINE = "nokaslr"


def add_boot(table: Table, session: Session, architecture: str) -> None:
    name, (qemu_system, cpu) = f"linux-{architecture}", QEMU_AND_CPU[architecture]
    options = [*boot_options(session.linux / architecture, session.folder / f"{name}.initrd", COMMAND_LINE),
               "--cpu", cpu]
    on_qemu: Command = ["timeout", "--foreground", "-s", "KILL", "300", qemu_system, "-M", "virt", "-m", "256M",
                        "-display", "none", "-monitor", "none", "-nic", "none", "-no-reboot", "-serial", "stdio"]
    on_halfstep: Command = [session.halfstep, "run", "--stats", "--memory", "256M", *options]
    qemu, ours, interpreted = session.best([*on_qemu, *options], on_halfstep, [*on_halfstep, "--interpret"])
    for who, run in ("QEMU", qemu), ("halfstep", ours), ("halfstep --interpret", interpreted):
        if f"machine: {MACHINES[architecture]}" not in run.stdout or "reboot: Power down" not in run.stdout:
            raise BenchmarkError(f"{name} did not boot on {who}. Its last words were {run.stdout[-300:]!r}")
    table.rows.append([*speed_up.cells(name, qemu, ours, interpreted),
                       *speed_up.verdicts(qemu.seconds / ours.seconds, MUST_REACH, AIM)])
    table.figures.append(speed_up.figures(name, qemu, ours, interpreted))


def measure(session: Session) -> Table | None:
    wanted = [architecture for architecture in MACHINES if session.wants(f"linux-{architecture}")]
    table = Table("Booting Linux", speed_up.COLUMNS,
                  "CPU time from reset to power-off, with the same kernel, initrd, memory and processor.")
    for architecture in wanted:
        if (session.linux / architecture / "vmlinuz").exists():
            add_boot(table, session, architecture)
        else:
            table.note += f"\nlinux-{architecture} was skipped, because `make linux-kernels` has not fetched it."
    return table if wanted else None
