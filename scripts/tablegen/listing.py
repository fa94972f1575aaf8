"""Names the entries, and writes the instruction list of the manual."""

import re
from itertools import groupby

from .entries import Entry
from .source import errors_at
from .syntax import Choice, Syntax
from .variants import possible_values

TITLES = {"a64": "A64", "a32": "A32", "t32": "T32", "aarch32_simd": "A32 and T32 floating point and SIMD"}


def leading_choices(syntax: Syntax) -> list[Choice]:
    """Those that can affect the mnemonic, which ends at the first space or dot."""
    found = []
    for part in syntax:
        if isinstance(part, str) and re.search("[ .]", part):
            break
        if isinstance(part, Choice):
            found += [part, *(choice for option in part.options for choice in leading_choices(option))]
    return found


def spell(syntax: Syntax, selected: dict[int, int]) -> str:
    def spell_choice(choice: Choice) -> str:
        index = selected.get(id(choice), 0)
        return spell(choice.options[index], selected) if index < len(choice.options) else ""

    return "".join(p if isinstance(p, str) else spell_choice(p) if isinstance(p, Choice) else "" for p in syntax)


def mnemonics(entry: Entry) -> list[str]:
    choices = [c for c in leading_choices(entry.syntax) if entry.expression(c.selector).evaluable]
    selections = possible_values(entry, [entry.expression(choice.selector) for choice in choices])
    texts = (spell(entry.syntax, dict(zip(map(id, choices), selection))) for selection in selections)
    return sorted({re.split("[ .]", text)[0] for text in texts} - {""})


def entry_name(entry: Entry) -> str:
    return f"{entry.encoding_space} {entry.pattern.value:0{entry.pattern.width // 4}x} " \
           f"{'/'.join(mnemonics(entry))} ({entry.group})"


def group_row(title: str, entries: list[Entry]) -> str:
    names: set[str] = set()
    for entry in entries:
        with errors_at(entry.place):
            names.update(mnemonics(entry))
    features = sorted({name.removeprefix("FEATURE_").lower() for e in entries for name, _ in e.attributes.needs})
    return f"| {title} | {' '.join(sorted(names))} | {', '.join(features)} |"


def instruction_list(entries: list[Entry]) -> str:
    lines = [
        "# Instructions", "",
        "`make instruction-list` writes this page from `decoder/tables`. Aliases, condition codes and data types",
        "are left out. The last column names the `--cpu` features that some or all of a row need.",
    ]
    for folder, heading in TITLES.items():
        lines += ["", f"## {heading}", "", "| Group | Mnemonics | Features |", "| --- | --- | --- |"]
        inside = [entry for entry in entries if entry.table.startswith(f"{folder}/")]
        lines += [group_row(title, list(group)) for title, group in groupby(inside, lambda entry: entry.group)]
    return "\n".join(lines) + "\n"
