"""What a second of busy-waiting costs. On QEMU, whose clock is the host's, it costs a second."""

from benchmarks.catalogue import ROOT
from benchmarks.session import Session, Table, on_qemu, run_once, times, verdict


def measure(session: Session) -> Table | None:
    if not session.wants("busy-wait"):
        return None
    table = Table("Busy-waits", ["One second", "QEMU (s)", "halfstep (s)", "Speed-up", "Must reach"],
                  "CPU time for a tenth of a second in each of ten delay loops.")
    for isa in "a64", "t32":
        program = session.folder / f"busy-wait-{isa}.elf"
        source = ROOT / "firmware/bench/waits/busy_waits.c"
        run_once([ROOT / "scripts/guest-cc", isa, "-O2", source, "-o", program])
        ours, qemu = session.best(session.on_halfstep(program), on_qemu(program))
        ratio = qemu.seconds / ours.seconds
        table.rows.append([program.stem, f"{qemu.seconds:.3f}", f"{ours.seconds:.3f}", times(ratio),
                           verdict("1x", ratio >= 1)])
        table.figures.append({"isa": isa, "halfstep_seconds": ours.seconds, "qemu_seconds": qemu.seconds})
    return table
