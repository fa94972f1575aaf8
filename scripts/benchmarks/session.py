"""What a section of the benchmark works with: a way to time commands, and a table to fill."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from benchmarks.catalogue import ROOT

Command = Sequence[str | Path]


class BenchmarkError(Exception):
    """A run failed or gave the wrong answer, so its time means nothing."""


@dataclass(frozen=True)
class Run:
    seconds: float  # CPU time, user and system, of the command and its children
    stdout: str
    stderr: str


@dataclass
class Table:
    title: str
    columns: list[str]
    note: str = ""
    rows: list[list[str]] = field(default_factory=list)
    figures: list[dict[str, object]] = field(default_factory=list)  # unrounded, for the JSON file

    def markdown(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.columns, *self.rows)]

        def line(cells: list[str]) -> str:
            numbers = (cell.rjust(width) for cell, width in zip(cells[1:], widths[1:]))
            return "| " + " | ".join([cells[0].ljust(widths[0]), *numbers]) + " |"

        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        lines = map(line, [self.columns, rule, *self.rows])
        return "\n".join([f"## {self.title}", "", *lines, "", self.note]).rstrip() + "\n"


def run_once(command: Command) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as out, \
            tempfile.TemporaryFile("w+", errors="replace") as err:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        run = Run(usage.ru_utime + usage.ru_stime, out.read(), err.read())
    if process.returncode != 0:
        words = " ".join(map(str, command))
        raise BenchmarkError(f"{words} ended with status {process.returncode}\n{run.stderr}".rstrip())
    return run


def peak_megabytes(command: Command) -> float:
    """A child of this script would count the script's own memory, so GNU time starts the command."""
    kibibytes = run_once(["time", "--format=%M", *command]).stderr.splitlines()[-1]
    return int(kibibytes) * 1024 / 1e6


def on_qemu(program: Path, *arguments: str | Path) -> Command:
    return [ROOT / "scripts/run-on-qemu", program, *arguments]


@dataclass(frozen=True)
class Session:
    halfstep: Path
    folder: Path  # for guest programs and other files that a section makes
    linux: Path  # has a folder with vmlinuz and busybox for each architecture that has been fetched
    repeats: int
    work_percent: int
    patterns: list[re.Pattern[str]]

    def wants(self, *names: str) -> bool:
        return not self.patterns or any(pattern.search(name) for pattern in self.patterns for name in names)

    def on_halfstep(self, program: Path, *options: str | Path) -> Command:
        return [self.halfstep, "run", *options, program]

    def best(self, *commands: Command, at_least: int = 1) -> list[Run]:
        """The fastest run of each command. They take turns, so that a busy spell slows them all alike."""
        turns = [[run_once(command) for command in commands] for _ in range(max(self.repeats, at_least))]
        return [min(runs, key=attrgetter("seconds")) for runs in zip(*turns)]

    def beside_qemu(self, program: Path, *other_options: str, at_least: int = 1) -> list[Run]:
        """The best runs on QEMU, on halfstep, and on halfstep with each other option. All must print the same."""
        if sys.stderr.isatty():
            print(f"{program.stem}\033[K", end="\r", file=sys.stderr)
        commands = (self.on_halfstep(program, option) for option in ("--stats", *other_options))
        qemu, *ours = self.best(on_qemu(program), *commands, at_least=at_least)
        if sys.stderr.isatty():
            print("\033[K", end="", file=sys.stderr, flush=True)
        for run in ours:
            if run.stdout != qemu.stdout or not run.stdout:
                raise BenchmarkError(f"{program}: halfstep printed {run.stdout!r} and QEMU {qemu.stdout!r}")
        return [qemu, *ours]


def instruction_count(run: Run) -> int:
    """What `halfstep run --stats` reported."""
    match = re.search(r"^halfstep: (\d+) instructions", run.stderr, re.MULTILINE)
    if not match:
        raise BenchmarkError(f"--stats gave no instruction count: {run.stderr!r}")
    return int(match[1])


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.1f}x"


def verdict(target: str, met: bool) -> str:
    return f"{target} {'met' if met else 'missed'}"
