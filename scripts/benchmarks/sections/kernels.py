"""Each kernel beside QEMU, and each group's geometric mean, beside their targets."""

from statistics import geometric_mean

from benchmarks import speed_up
from benchmarks.catalogue import GROUPS, Group, Kernel
from benchmarks.session import Session, Table, times


def targets(group: Group, ratio: float, apply: bool) -> list[str]:
    return speed_up.verdicts(ratio, group.must_reach, group.aim) if apply else ["", ""]


def add_kernel(table: Table, session: Session, group: Group, kernel: Kernel) -> tuple[float, float]:
    """Returns the speed-up, and that with --interpret."""
    qemu, ours, interpreted = session.beside_qemu(kernel.build(session.folder, session.work_percent), "--interpret")
    ratio = qemu.seconds / ours.seconds
    table.rows.append([*speed_up.cells(kernel.name, qemu, ours, interpreted), *targets(group, ratio, group.for_each)])
    table.figures.append({**speed_up.figures(kernel.name, qemu, ours, interpreted), "group": group.name})
    return ratio, qemu.seconds / interpreted.seconds


def add_group(table: Table, group: Group, ratios: list[tuple[float, float]]) -> None:
    mean, interpreted = map(geometric_mean, zip(*ratios))
    whole = len(ratios) == len(group.kernels)
    label = f"**{group.name}**" + ("" if whole else f" ({len(ratios)} of {len(group.kernels)})")
    table.rows.append([label, "", "", "", f"**{times(interpreted)}**", f"**{times(mean)}**",
                       *targets(group, mean, whole and not group.for_each)])
    table.figures.append({"group": group.name, "ratio": mean, "interpreted_ratio": interpreted,
                          "must_reach": group.must_reach, "aim": group.aim, "for_each": group.for_each})


def measure(session: Session) -> Table | None:
    table = Table("Kernels", speed_up.COLUMNS, "CPU time of the whole process, start-up included. "
                  f"A group's figure is a geometric mean.\n{speed_up.NOTE}")
    for group in GROUPS:
        wanted = [kernel for kernel in group.kernels if session.wants("kernels", group.name, kernel.name)]
        if wanted:
            add_group(table, group, [add_kernel(table, session, group, kernel) for kernel in wanted])
    return table if table.rows else None
