"""What address translation costs: kernels with the MMU on, beside themselves with it off."""

from benchmarks.catalogue import KERNELS
from benchmarks.session import BenchmarkError, Session, Table, verdict

LEAST_SPEED = 0.85


def measure(session: Session) -> Table | None:
    table = Table("MMU", ["Kernel", "MMU off (s)", "MMU on (s)", "Speed kept", "Must reach"],
                  "CPU time on halfstep, with RAM mapped in 4 KiB pages.")
    for kernel in KERNELS.values():
        plain = kernel.without_mmu
        if not plain or not session.wants(kernel.name):
            continue
        off, on = session.best(*(session.on_halfstep(each.build(session.folder, session.work_percent))
                                 for each in (plain, kernel)))
        if on.stdout != off.stdout:
            raise BenchmarkError(f"{plain.name} printed {off.stdout!r}, but {on.stdout!r} with the MMU on")
        kept = off.seconds / on.seconds
        table.rows.append([plain.name, f"{off.seconds:.3f}", f"{on.seconds:.3f}", f"{kept:.0%}",
                           verdict(f"{LEAST_SPEED:.0%}", kept >= LEAST_SPEED)])
        table.figures.append({"kernel": plain.name, "off_seconds": off.seconds, "on_seconds": on.seconds,
                              "speed_kept": kept})
    return table if table.rows else None
