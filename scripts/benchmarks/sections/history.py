"""What recording history costs a run, and what a step back costs after a long one."""

from benchmarks.catalogue import KERNELS
from benchmarks.session import Session, Table, run_once, times, verdict

NAMES = ("gemm-f16-a64", "hash-t32", "tree-a64-mmu")
MOST_SLOWDOWN = 1.5
ENDLESS_WORK = 100_000  # percent, so that each kernel outlasts the measurement


def measure(session: Session) -> Table | None:
    if not session.wants("history"):
        return None
    table = Table("History", ["Kernel", "Plain (s)", "Recorded (s)", "Slowdown", "At most", "10^7 forward (ms)",
                              "Step back (ms)", "At most", "Next steps back (ms)"],
                  "CPU time for 10^9 instructions, recorded in 256 MiB with a breakpoint set; then one step back, "
                  "and the mean of a thousand more.")
    driver = session.halfstep.parent / "scripts/benchmarks/history_driver"
    for name in NAMES:
        program = KERNELS[name].build(session.folder, ENDLESS_WORK)
        runs = [run_once([driver, program, str(max(session.work_percent, 1))]).stdout.split()
                for _ in range(max(session.repeats, 1))]
        plain, recorded, forward, back, again = (min(map(float, column)) for column in zip(*runs))
        table.rows.append([name, f"{plain:.3f}", f"{recorded:.3f}", times(recorded / plain),
                           verdict(times(MOST_SLOWDOWN), recorded <= MOST_SLOWDOWN * plain), f"{forward * 1e3:.1f}",
                           f"{back * 1e3:.1f}", verdict("10^7", back <= forward), f"{again * 1e3:.2f}"])
        table.figures.append({"kernel": name, "plain_seconds": plain, "recorded_seconds": recorded,
                              "forward_seconds": forward, "back_seconds": back, "next_back_seconds": again})
    return table
