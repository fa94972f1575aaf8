"""Reads the table files. docs/adding-an-instruction.md describes their language."""

import ast
import copy
import re
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .entries import NUMBER_SLOTS, REGISTER_SLOTS, TRAITS, Attributes, Entry, parse_pattern
from .expressions import TableError, parse
from .headers import Function, Headers
from .syntax import parse_syntax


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


def parse_arguments(text: str) -> dict[str, ast.expr]:
    """`name=value` or a bare `name`, which means name=name, in any order."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    pairs = (item.partition("=") for item in items if item.strip())
    return {name.strip(): parse(value or name) for name, _, value in pairs}


def parse_call(text: str, headers: Headers) -> tuple[Function, dict[str, ast.expr]]:
    match = re.fullmatch(r"(\w+)\((.*)\)", text.strip())
    if not match or match[1] not in headers.operations:
        raise TableError(f"'{text.strip()}' does not call an operation declared under isa/")
    operation, arguments = headers.operations[match[1]], parse_arguments(match[2])
    accepted = (*headers.form_members, *operation.parameters, *REGISTER_SLOTS, *NUMBER_SLOTS, *TRAITS)
    if len(set(accepted)) != len(accepted):
        raise TableError(f"a parameter of {operation.name} has the name of a member of Form, Op or Insn")
    if unknown := arguments.keys() - set(accepted):
        raise TableError(f"{operation.name} has no parameter '{min(unknown)}'")
    return operation, arguments


def read_attribute(text: str, attributes: Attributes, headers: Headers) -> None:
    keyword, _, rest = text.strip().partition(" ")
    rest = rest.strip()
    if keyword == "let":
        attributes.lets.update(parse_arguments(rest))
    elif keyword == "with":
        attributes.arguments.update(parse_arguments(rest))
    elif keyword == "when":
        attributes.when.append(parse(rest))
    elif keyword == "undefined":
        attributes.undefined.append(parse(rest))
    elif keyword in ("needs", "unpredictable"):
        name, _, condition = map(str.strip, rest.partition(" if "))
        name = ("FEATURE_" if keyword == "needs" else "UNPREDICTABLE_") + name
        if name not in headers.constants:
            raise TableError(f"there is no {name}")
        getattr(attributes, keyword).append((name, parse(condition or "1")))
    elif keyword == "alias":
        condition, _, syntax = rest.rpartition(" | ")
        attributes.aliases.append((parse(condition), parse_syntax(syntax.strip())))
    elif keyword in ("uses_fp", "special") and not rest:
        setattr(attributes, keyword, True)
    else:
        raise TableError(f"'{keyword}' is not an attribute")


def inherit(group: Attributes) -> Attributes:
    return Attributes(**{name: copy.copy(value) for name, value in vars(group).items()})


def read_table(path: Path, table: str, headers: Headers) -> list[Entry]:
    entries: list[Entry] = []
    title, group = "", Attributes()
    current = group
    for number, text in logical_lines(path):
        with errors_at(f"decoder/tables/{table}:{number}"):
            if text[0].isspace():
                read_attribute(text, current, headers)
            elif text.startswith("group "):
                title, group = text.removeprefix("group ").strip(), Attributes()
                current = group
            elif len(columns := text.split(" | ", 2)) == 3:
                pattern = parse_pattern(columns[0])
                if pattern.width != 32 and not (pattern.width == 16 and table.startswith("t32/")):
                    raise TableError(f"the pattern has {pattern.width} bits")
                operation, arguments = parse_call(columns[2], headers)
                current = inherit(group)
                current.arguments.update(arguments)
                syntax = parse_syntax(columns[1].strip())
                entries.append(Entry(table, number, title, pattern, syntax, operation, current, headers))
            else:
                raise TableError("expected BITS | SYNTAX | OPERATION")
    return entries


def read_tables(root: Path, headers: Headers) -> list[Entry]:
    """Every entry, in the order that gives them their numbers."""
    folder = root / "decoder/tables"
    paths = sorted(path for path in folder.glob("*/*") if re.fullmatch(r"\w+", path.name))
    return [entry for path in paths for entry in read_table(path, str(path.relative_to(folder)), headers)]
