"""What the table files, the signature files and isa/fast_paths have in common."""

import ast
import re
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .expressions import TableError, parse


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise TableError(f"{place}: {error}") from None


def logical_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Without comments and blank lines. A line that starts with `|` continues the one before."""
    lines: list[tuple[int, str]] = []
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        text = re.sub(r"(^|\s)#(\s.*|$)", "", text).rstrip()
        if text.lstrip().startswith("|") and lines:
            lines[-1] = lines[-1][0], f"{lines[-1][1]} {text.lstrip()}"
        elif text:
            lines.append((number, text))
    return iter(lines)


def split_at_commas(text: str) -> list[str]:
    """Commas inside brackets do not count."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def parse_arguments(text: str) -> dict[str, ast.expr]:
    """`name=value` or a bare `name`, which means name=name, in any order."""
    arguments: dict[str, ast.expr] = {}
    for name, _, value in (item.partition("=") for item in split_at_commas(text)):
        if name.strip() in arguments:
            raise TableError(f"'{name.strip()}' is given twice")
        arguments[name.strip()] = parse(value or name)
    return arguments
