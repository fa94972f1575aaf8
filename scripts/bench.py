#!/usr/bin/env python3
"""Measure halfstep beside QEMU and print Markdown tables.

The exit status is 1 if a run fails or the two disagree. A missed target is shown, but is no failure.
"""

import argparse
import importlib
import json
import os
import pkgutil
import platform
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import sections
from benchmarks.catalogue import GROUPS, KERNELS, ROOT
from benchmarks.session import BenchmarkError, Session, Table


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Kernels: " + ", ".join(KERNELS))
    parser.add_argument("patterns", nargs="*", type=pattern, metavar="PATTERN",
                        help="measure only the kernels, groups and sections whose names match")
    parser.add_argument("-n", "--repeats", type=count, default=3, metavar="N",
                        help="take the best of N runs (3)")
    parser.add_argument("--work", type=count, default=100, metavar="PERCENT",
                        help="scale the kernels' work (100); QEMU's start-up distorts short runs")
    parser.add_argument("--halfstep", type=Path, default=ROOT / "build/halfstep", metavar="FILE")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", metavar="DIR",
                        help="where to build the kernels (build/bench)")
    parser.add_argument("--linux", type=Path, default=ROOT / "build/linux", metavar="DIR",
                        help="where `make linux-kernels` has put Debian's kernels (build/linux)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures to FILE")
    parser.add_argument("--build-only", action="store_true", help="build the kernels and measure nothing")
    return parser.parse_args()


def describe_method(session: Session) -> str:
    processor = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    banner = subprocess.check_output(["qemu-system-aarch64", "--version"], text=True)
    work = "" if session.work_percent == 100 else f", at {session.work_percent}% of the usual work"
    return (f"Best of {max(session.repeats, 1)} on {processor[1] if processor else platform.machine()}, "
            f"beside QEMU {banner.split()[3]}{work}.")


def build_kernels(session: Session) -> None:
    """On every core, before anything is timed."""
    wanted = [kernel for group in GROUPS for kernel in group.kernels
              if session.wants("kernels", group.name, kernel.name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for build in [pool.submit(kernel.build, session.folder, session.work_percent) for kernel in wanted]:
            build.result()


def measure_all(session: Session) -> dict[str, Table]:
    tables = {}
    for section in pkgutil.iter_modules(sections.__path__):
        table = importlib.import_module(f"{sections.__name__}.{section.name}").measure(session)
        if table:
            print(table.markdown(), flush=True)
            tables[section.name] = table
    if not tables:
        raise BenchmarkError("nothing has such a name; --help lists the kernels")
    return tables


def main() -> None:
    options = parse_arguments()
    session = Session(options.halfstep.resolve(), options.folder, options.linux, options.repeats, options.work,
                      options.patterns)
    session.folder.mkdir(parents=True, exist_ok=True)
    build_kernels(session)
    if options.build_only:
        return
    tables = measure_all(session)
    method = describe_method(session)
    print(method)
    if options.json:
        figures = {name: table.figures for name, table in tables.items()}
        options.json.write_text(json.dumps({"method": method, **figures}, indent=1) + "\n")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
