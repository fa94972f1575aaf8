"""The time and memory that hello world takes."""

from benchmarks.catalogue import ROOT
from benchmarks.session import Session, Table, on_qemu, peak_megabytes, run_once, times, verdict

LEAST_SPEED_UP = 10
MOST_MEGABYTES = 20


def measure(session: Session) -> Table | None:
    if not session.wants("start-up", "hello"):
        return None
    program = session.folder / "hello.elf"
    run_once([ROOT / "scripts/guest-cc", "a64", "-O2", ROOT / "firmware/examples/hello.c", "-o", program])
    qemu, ours = session.beside_qemu(program, at_least=10)
    our_memory, qemu_memory = map(peak_megabytes, (session.on_halfstep(program), on_qemu(program)))
    ratio = qemu.seconds / ours.seconds
    return Table(
        "Start-up", ["Hello world", "QEMU", "halfstep", "Ratio", "Must reach"],
        "QEMU's time includes that of scripts/run-on-qemu, which starts it.",
        rows=[
            ["CPU time (ms)", f"{qemu.seconds * 1000:.1f}", f"{ours.seconds * 1000:.1f}", times(ratio),
             verdict(f"{LEAST_SPEED_UP}x", ratio >= LEAST_SPEED_UP)],
            ["Peak memory (MB)", f"{qemu_memory:.1f}", f"{our_memory:.1f}", times(qemu_memory / our_memory),
             verdict(f"{MOST_MEGABYTES} MB", our_memory < MOST_MEGABYTES)],
        ],
        figures=[{"halfstep_seconds": ours.seconds, "qemu_seconds": qemu.seconds,
                  "halfstep_megabytes": our_memory, "qemu_megabytes": qemu_memory}])
