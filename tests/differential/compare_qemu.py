#!/usr/bin/env python3
"""Runs random encodings of every entry on random operands, on QEMU and on halfstep, and compares all state."""

import os
import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

sys.path[:0] = [str(Path(__file__).resolve().parents[2] / folder) for folder in ("tests/support", "scripts")]

import exclusions  # noqa: E402
import instruction_words as words  # noqa: E402
from harness import ISAS, ROOT, must_run  # noqa: E402

BATCH_ADDRESS = 0x41000000
CASES_PER_BATCH = 32768
MAX_DRAWING_ROUNDS = 20
# The first has every feature of ours. The second has none that we lack, so it can judge what is unallocated.
FULL_CPU, PLAIN_CPU = "max,sve=off,sme=off,pauth=off", "cortex-a76"


class Line(NamedTuple):
    word: int
    it_state: int
    text: str | None


def random_it_state(isa, generator):
    if isa != "t32" or generator.random() < 0.7:
        return 0
    return generator.randrange(14) << 4 | generator.choice((8, 8, generator.randrange(1, 16)))


def draw_lines(isa, entries, count, generator):
    """Pairs of an entry and a line, less those that are UNPREDICTABLE or unallocated."""
    drawn = [(entry, words.draw(isa, entry, generator)) for entry in entries for _ in range(count)]
    if isa == "a64":
        drawn += [(entry, word | generator.randrange(32)) for word in exclusions.A64_STATUS_MOVES * count
                  if (entry := words.entry_claiming(isa, word)) in entries]
    drawn = [(entry, word) for entry, word in drawn if words.is_whole(isa, word)]
    cases = [(word, random_it_state(isa, generator)) for _, word in drawn]
    return [(entry, Line(*case, text))
            for (entry, _), case, (text, unpredictable) in zip(drawn, cases, words.disassemble(isa, cases))
            if text and not unpredictable]


def choose_lines(isa, options, generator):
    """The instructions to try, the unallocated words next to them, and the entries that are wholly exempt."""
    entries, drawn = words.entries_of(isa, options.table), []
    for _ in range(MAX_DRAWING_ROUNDS):
        counts = Counter(entry for entry, _ in drawn)
        drawn += draw_lines(isa, [e for e in entries if 2 * counts[e] < options.count], options.count, generator)
    compared = [(entry, line) for entry, line in drawn if not exclusions.is_tested_elsewhere(line.text)]
    exempt = {entry for entry, _ in drawn} - {entry for entry, _ in compared}
    allocated = [line for _, line in compared if not exclusions.is_qemu_bug(isa, line.word, line.text)]
    nearby = [(words.neighbour(isa, line.word, generator), 0) for _, line in drawn]
    # Whether a word is undefined even when its condition fails is up to the implementation.
    unallocated = [Line(word, 0, None) for (word, _), (text, _) in zip(nearby, words.disassemble(isa, nearby))
                   if not text and (isa != "a32" or word >> 28 >= 14) and not exclusions.is_qemu_bug(isa, word, text)]
    return allocated, unallocated, exempt


def matching_load(isa, line):
    """For a store-exclusive, a load-exclusive that lets it succeed."""
    if not re.match(r"stl?x[rp]|strex|stlex", line.text or "") or line.it_state:
        return None
    word = line.word
    if isa == "a64":
        first = 2 if word >> 5 & 31 < 2 else 0
        second = first + 1 if word >> 21 & 1 else 31
        return word & ~0x7c1f | 0x5f0000 | second << 10 | first
    first = 2 if word >> 16 & 15 < 2 else 0
    if isa == "a32":
        return word & ~0xf000 | 0x10000f | first << 12
    if not word >> 23 & 1:
        return word & ~0xf000 | 0x100f00 | first << 12
    return word & ~0xff00 | 0x10000f | first << 12 | (first + 1 if word & 0x30 == 0x30 else 15) << 8


def can_run_in_block(entry):
    unprivileged = entry.attributes.arguments.get("unprivileged")
    return entry.operation.kind != "SYSTEM" and not (unprivileged and not entry.expression(unprivileged).names)


class Comparison:
    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.report, self.ran, self.cases = words.Report(options.examples), defaultdict(set), 0
        must_run("aarch64-linux-gnu-gcc", "-static", "-nostdlib", "-Wl,-n,--build-id=none,-Ttext=0x40000000",
                 Path(__file__).with_name("on_qemu.S"), "-o", folder / "on_qemu.elf")

    def run_batch(self, isa, lines, cpu, repeats, generator):
        listing = ""
        for line in lines:
            load = matching_load(isa, line) if generator.random() < 0.8 else None
            listing += f"{line.it_state:x} {f'{load:x} ' if load else ''}{line.word:x}\n"
        must_run(words.DRIVER, "prepare", isa, generator.getrandbits(63), repeats, "batch", input=listing,
                 cwd=self.folder)
        must_run(ROOT / "scripts/run-on-qemu", "on_qemu.elf", "-device",
                 f"loader,file=batch,addr={BATCH_ADDRESS},force-raw=on", cwd=self.folder,
                 env=os.environ | {"QEMU_CPU": cpu})
        for output in must_run(words.DRIVER, "compare", isa, "batch", "results", cwd=self.folder).stdout.splitlines():
            match output.split(" ", 2):
                case ["differs", number, detail]:
                    self.add_difference(isa, lines[int(number)], detail)
                case ["ran", number, way]:
                    self.ran[words.all_entries()[int(number)]].add(way)
                case ["cases", number]:
                    self.cases += int(number)

    def add_difference(self, isa, line, detail):
        entry = words.entry_claiming(isa, line.word)
        if line.text is None:
            if entry is None or re.search(self.options.table, entry.table):
                place = entry.place if entry else f"no entry, top byte {line.word >> 24:02x}"
                self.report.add(f"{isa} {place}: only QEMU executes it", lambda: f"{line.word:08x}")
            return
        if exclusions.is_qemu_mistake(line.text, detail):
            return
        way, _, detail = detail.partition(": ")
        detail = detail.replace(" given ", "\n        given ")
        self.report.add(f"{isa} {entry.place}: {way}", lambda: f"{line.word:08x} {line.text}\n        {detail}")

    def run(self, isa):
        generator = random.Random(self.options.seed)
        allocated, unallocated, exempt = choose_lines(isa, self.options, generator)
        self.ran.clear()
        for lines, cpu, repeats in ((allocated, FULL_CPU, self.options.operands), (unallocated, PLAIN_CPU, 1)):
            size = CASES_PER_BATCH // repeats
            for start in range(0, len(lines), size):
                self.run_batch(isa, lines[start:start + size], cpu, repeats, generator)
        for entry in set(words.entries_of(isa, self.options.table)) - exempt:
            if not self.ran[entry]:
                self.report.add(f"{isa} {entry.place}: never executed", lambda: entry.group)
            elif "fast" not in self.ran[entry] and can_run_in_block(entry):
                self.report.add(f"{isa} {entry.place}: never executed in a block", lambda: entry.group)


def main(arguments=None):
    parser = words.argument_parser(__doc__, count=60)
    parser.add_argument("--operands", type=int, default=6, help="sets of operands for each word (6)")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(Path(folder), options)
        for isa in options.isa or ISAS:
            comparison.run(isa)
    print(f"{comparison.report}{comparison.cases} cases, {sum(comparison.report.counts.values())} differences")
    return 1 if comparison.report or not comparison.cases else 0


if __name__ == "__main__":
    words.build_driver()
    sys.exit(main())
