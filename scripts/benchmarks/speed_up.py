"""The columns that the tables of kernels and of Linux share."""

from benchmarks.session import Run, instruction_count, times, verdict

COLUMNS = ["Kernel", "QEMU (s)", "halfstep (s)", "MIPS", "--interpret", "Speed-up", "Must reach", "Aim"]
NOTE = "The column `--interpret` is the speed-up over QEMU with that option."


def cells(name: str, qemu: Run, ours: Run, interpreted: Run) -> list[str]:
    """All but the targets."""
    return [name, f"{qemu.seconds:.3f}", f"{ours.seconds:.3f}", f"{instruction_count(ours) / ours.seconds / 1e6:.0f}",
            times(qemu.seconds / interpreted.seconds), times(qemu.seconds / ours.seconds)]


def figures(name: str, qemu: Run, ours: Run, interpreted: Run) -> dict[str, object]:
    return {"kernel": name, "ratio": qemu.seconds / ours.seconds, "instructions": instruction_count(ours),
            "halfstep_seconds": ours.seconds, "interpreted_seconds": interpreted.seconds, "qemu_seconds": qemu.seconds}


def verdicts(ratio: float, *targets: float) -> list[str]:
    return [verdict(f"{target:g}x", ratio >= target) for target in targets]
