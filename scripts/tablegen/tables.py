"""Reads the table files. docs/adding-an-instruction.md describes their language."""

import ast
import copy
import re
from pathlib import Path
from typing import Iterable

from .entries import Attributes, Definition, Entry, accepted_arguments, parse_pattern
from .expressions import TableError, parse
from .facts import KEYWORDS, parse_fact
from .headers import Function, Headers
from .signatures import Signature, read_signatures
from .source import errors_at, logical_lines, parse_arguments
from .syntax import parse_syntax


def parse_call(text: str, headers: Headers) -> tuple[Function, dict[str, ast.expr]]:
    match = re.fullmatch(r"(\w+)\((.*)\)", text.strip())
    if not match:
        raise TableError(f"'{text.strip()}' does not call an operation")
    return headers.operation(match[1]), parse_arguments(match[2])


def check_arguments(operation: Function, arguments: Iterable[str], accepted: tuple[str, ...]) -> None:
    if len(set(accepted)) != len(accepted):
        raise TableError(f"a parameter of {operation.name} has the name of a member of Form, Op or Insn")
    if unknown := set(arguments) - set(accepted):
        raise TableError(f"{operation.name} has no parameter '{min(unknown)}'")


def read_attribute(text: str, place: str, attributes: Attributes, headers: Headers) -> None:
    keyword, _, rest = text.strip().partition(" ")
    rest = rest.strip()
    if keyword in ("let", "with"):
        values = parse_arguments(rest)
        (attributes.lets if keyword == "let" else attributes.arguments).update(values)
        attributes.definitions += [Definition(place, keyword, name, value) for name, value in values.items()]
    elif keyword in KEYWORDS:
        attributes.facts.append(parse_fact(keyword, rest, headers))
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


def read_table(path: Path, table: str, headers: Headers, signatures: dict[str, Signature]) -> list[Entry]:
    entries: list[Entry] = []
    title, group = "", Attributes()
    current = group
    for number, text in logical_lines(path):
        place = f"decoder/tables/{table}:{number}"
        with errors_at(place):
            if text[0].isspace():
                read_attribute(text, place, current, headers)
            elif text.startswith("group "):
                title, group = text.removeprefix("group ").strip(), Attributes()
                current = group
            elif len(columns := text.split(" | ", 2)) == 3:
                pattern = parse_pattern(columns[0])
                if pattern.width != 32 and not (pattern.width == 16 and table.startswith("t32/")):
                    raise TableError(f"the pattern has {pattern.width} bits")
                operation, arguments = parse_call(columns[2], headers)
                if operation.name not in signatures:
                    raise TableError(f"{operation.name} has no signature: add one to the signatures of its folder")
                signature = signatures[operation.name]
                check_arguments(operation, arguments, accepted_arguments(signature))
                current = inherit(group)
                current.arguments.update(arguments)
                syntax = parse_syntax(columns[1].strip())
                entries.append(Entry(table, number, title, pattern, syntax, signature, current))
            else:
                raise TableError("expected BITS | SYNTAX | OPERATION")
    return entries


def read_tables(root: Path, headers: Headers) -> list[Entry]:
    """Every entry, in the order that gives them their numbers."""
    folder = root / "decoder/tables"
    paths = sorted(path for path in folder.glob("*/*") if re.fullmatch(r"\w+", path.name))
    signatures = read_signatures(root, headers)
    return [entry for path in paths for entry in read_table(path, str(path.relative_to(folder)), headers, signatures)]


def check_definitions_are_used(entries: list[Entry]) -> None:
    """A misspelt name would otherwise leave an argument at 0. Call this once the entries have been translated."""
    used = {definition for entry in entries for definition in entry.attributes.definitions if entry.uses(definition)}
    unused = dict.fromkeys(d for entry in entries for d in entry.attributes.definitions if d not in used)
    reasons = {"let": "nothing uses it", "with": "no entry passes it to an operation that takes it"}
    if unused:
        raise TableError("\n".join(f"{d.place}: '{d.keyword} {d.name}' has no effect: {reasons[d.keyword]}"
                                   for d in unused))
