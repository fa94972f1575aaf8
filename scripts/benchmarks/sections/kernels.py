"""Each kernel beside QEMU, and each group's geometric mean, beside their targets."""

from statistics import geometric_mean

from benchmarks.catalogue import GROUPS, Group, Kernel
from benchmarks.session import Session, Table, instruction_count, times, verdicts


def targets(group: Group, ratio: float, apply: bool) -> list[str]:
    return verdicts(ratio, group.must_reach, group.aim) if apply else ["", ""]


def add_kernel(table: Table, session: Session, group: Group, kernel: Kernel) -> float:
    ours, qemu = session.beside_qemu(kernel.build(session.folder, session.work_percent))
    ratio, instructions = qemu.seconds / ours.seconds, instruction_count(ours)
    table.rows.append([kernel.name, f"{qemu.seconds:.3f}", f"{ours.seconds:.3f}",
                       f"{instructions / ours.seconds / 1e6:.0f}", times(ratio),
                       *targets(group, ratio, group.for_each)])
    table.figures.append({"kernel": kernel.name, "group": group.name, "ratio": ratio,
                          "instructions": instructions, "halfstep_seconds": ours.seconds,
                          "qemu_seconds": qemu.seconds})
    return ratio


def add_group(table: Table, group: Group, ratios: list[float]) -> None:
    mean = geometric_mean(ratios)
    whole = len(ratios) == len(group.kernels)
    label = f"**{group.name}**" + ("" if whole else f" ({len(ratios)} of {len(group.kernels)})")
    table.rows.append([label, "", "", "", f"**{times(mean)}**", *targets(group, mean, whole and not group.for_each)])
    table.figures.append({"group": group.name, "ratio": mean,
                          "must_reach": group.must_reach, "aim": group.aim, "for_each": group.for_each})


def measure(session: Session) -> Table | None:
    table = Table("Kernels", ["Kernel", "QEMU (s)", "halfstep (s)", "MIPS", "Speed-up", "Must reach", "Aim"],
                  "CPU time of the whole process, start-up included. A group's figure is a geometric mean.")
    for group in GROUPS:
        wanted = [kernel for kernel in group.kernels if session.wants("kernels", group.name, kernel.name)]
        if wanted:
            add_group(table, group, [add_kernel(table, session, group, kernel) for kernel in wanted])
    return table if table.rows else None
