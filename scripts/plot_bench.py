#!/usr/bin/env python3
"""Draw the kernels' speed-ups from the JSON file of `make bench` as an SVG chart, on standard output."""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any
from xml.sax.saxutils import escape

from benchmarks.session import times

WIDTH, LEFT, RIGHT, TOP, BOTTOM, ROW = 520, 200, 50, 64, 40, 18  # WIDTH is that of a column
LONGEST_COLUMN = 32
TICKS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000)
STYLE = """
text { font: 12px sans-serif; fill: #24292f } .title { font-size: 15px } .title, .group { font-weight: bold }
.quiet { fill: #6e7781 } .grid { stroke: #e4e7eb } .even { stroke: #24292f }
.faster { fill: #2b7bba } .slower { fill: #d1722e }
"""


@dataclass(frozen=True)
class Bar:
    label: str
    ratio: float
    is_group: bool


def read_groups(results: dict[str, Any]) -> list[list[Bar]]:
    """Each group's geometric mean, followed by its kernels."""
    groups: dict[str, list[Bar]] = {}
    for figure in [*results["kernels"], *({**boot, "group": "booting Linux"} for boot in results.get("linux", []))]:
        if "kernel" in figure:
            groups.setdefault(figure["group"], []).append(Bar(figure["kernel"], float(figure["ratio"]), is_group=False))
    return [[Bar(name, geometric_mean(bar.ratio for bar in bars), is_group=True), *bars]
            for name, bars in groups.items()]


def in_columns(groups: list[list[Bar]]) -> list[list[Bar]]:
    """One column, or two of about the same length if one would be too long to see at once."""
    total = sum(map(len, groups))
    if total <= LONGEST_COLUMN:
        return [sum(groups, [])]
    cut = min(range(len(groups)), key=lambda cut: abs(2 * sum(map(len, groups[:cut])) - total))
    return [sum(groups[:cut], []), sum(groups[cut:], [])]


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" class="{style}" text-anchor="{anchor}">{escape(words)}</text>'


def draw_column(bars: list[Bar], lowest: float, highest: float) -> tuple[str, int]:
    """The shapes, and how far down they reach."""
    def x_of(ratio: float) -> float:
        return LEFT + (WIDTH - LEFT - RIGHT) * math.log(ratio / lowest) / math.log(highest / lowest)

    shapes, y = [], TOP - ROW // 2
    for bar in bars:
        y += ROW * 3 // 2 if bar.is_group else ROW
        style = "group" if bar.is_group else ""
        start, end = sorted((x_of(1), x_of(bar.ratio)))
        shapes += [
            text(16 if bar.is_group else 28, y, bar.label, style),
            f'<rect x="{start:.1f}" y="{y - 11}" width="{end - start:.1f}" height="14" '
            f'class="{"faster" if bar.ratio >= 1 else "slower"}" opacity="{1 if bar.is_group else 0.55}"/>',
            text(end + 5, y, times(bar.ratio), style),
        ]
    grid = []
    for tick in (tick for tick in TICKS if lowest <= tick <= highest):
        grid += [f'<path d="M{x_of(tick):.1f} {TOP}V{y + 8}" class="{"even" if tick == 1 else "grid"}"/>',
                 text(x_of(tick), TOP - 6, "QEMU" if tick == 1 else f"{tick}x", "quiet", "middle")]
    return "\n".join([*grid, *shapes]), y


def draw(groups: list[list[Bar]], method: str) -> str:
    ratios = [bar.ratio for group in groups for bar in group]
    columns = [draw_column(bars, min(1, *ratios) / 1.5, max(2, *ratios)) for bars in in_columns(groups)]
    width, height = WIDTH * len(columns), max(bottom for _, bottom in columns) + BOTTOM
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>',
        text(16, 26, "Speed relative to QEMU (CPU time, logarithmic scale)", "title"),
        *(f'<g transform="translate({WIDTH * i})">\n{shapes}\n</g>' for i, (shapes, _) in enumerate(columns)),
        text(16, height - 12, method, "quiet"), "</svg>",
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, metavar="FILE.json")
    path = parser.parse_args().json
    try:
        results = json.loads(path.read_text())
        print(draw(read_groups(results), results["method"]))
    except OSError as error:
        sys.exit(f"plot_bench: {error}")
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"plot_bench: {path} holds no kernel figures from `make bench` ({error!r})")


if __name__ == "__main__":
    main()
