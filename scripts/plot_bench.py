#!/usr/bin/env python3
"""Draw the kernels' speed-ups from the JSON file of `make bench` as an SVG chart, on standard output."""

import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.session import times

WIDTH, LEFT, RIGHT, TOP, BOTTOM, ROW = 780, 230, 60, 64, 40, 19
TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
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


def read_bars(figures: list[dict[str, str]]) -> list[Bar]:
    """Each group's mean, followed by its kernels."""
    bars = []
    for group in (figure for figure in figures if "kernel" not in figure):
        bars.append(Bar(group["group"], float(group["ratio"]), is_group=True))
        bars += [Bar(figure["kernel"], float(figure["ratio"]), is_group=False)
                 for figure in figures if "kernel" in figure and figure["group"] == group["group"]]
    return bars


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" class="{style}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(bars: list[Bar], method: str) -> str:
    lowest = min(1, *(bar.ratio for bar in bars)) / 1.5
    highest = max(2, *(bar.ratio for bar in bars))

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
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + BOTTOM}" '
        f'viewBox="0 0 {WIDTH} {y + BOTTOM}">',
        f'<style>{STYLE}</style><rect width="100%" height="100%" fill="white"/>',
        text(16, 26, "Speed of halfstep relative to QEMU (CPU time, logarithmic scale)", "title"),
        *grid, *shapes, text(16, y + BOTTOM - 12, method, "quiet"), "</svg>",
    ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, metavar="FILE.json")
    path = parser.parse_args().json
    try:
        results = json.loads(path.read_text())
        print(draw(read_bars(results["kernels"]), results["method"]))
    except OSError as error:
        sys.exit(f"plot_bench: {error}")
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"plot_bench: {path} holds no kernel figures from `make bench` ({error!r})")


if __name__ == "__main__":
    main()
