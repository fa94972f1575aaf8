"""The assembly syntax of an entry: text with {placeholders}."""

import ast
import re
from dataclasses import dataclass
from typing import Union

from .expressions import TableError, parse
from .facts import parse_slots
from .headers import REGISTER_SLOTS


@dataclass(frozen=True)
class Printer:
    """{name arguments}, or {name arguments as slot}"""

    name: str
    arguments: list[ast.expr]
    slot: str = ""  # the register of the Op that it prints, if any


@dataclass(frozen=True)
class Choice:
    """{selector:zero/one/two}, and {condition?then:else} with the selector made 0 or 1."""

    selector: ast.expr
    options: list["Syntax"]


Syntax = list[Union[str, Printer, Choice]]


def split_outside_braces(text: str, separators: str, limit: int = -1) -> list[str]:
    parts, depth = [""], 0
    for token in re.findall(r"\\.|.", text):
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth == 0 and token in separators and len(parts) != limit:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def parse_placeholder(text: str) -> Syntax:
    head = split_outside_braces(text, "?:", 2)[0]
    separator, rest = text[len(head):len(head) + 1], text[len(head) + 1:]
    if separator == "?":
        then, otherwise = (split_outside_braces(rest, ":", 2) + [""])[:2]
        return [Choice(parse(f"({head}) != 0"), [parse_syntax(otherwise), parse_syntax(then)])]
    if separator == ":":
        return [Choice(parse(head), [parse_syntax(option) for option in split_outside_braces(rest, "/")])]
    if text[:1] in ("#", "="):
        return [text[0].replace("=", ""), Printer("decimal", [parse(text[1:])])]
    name, _, arguments = text.partition(" ")
    arguments, _, slot = arguments.partition(" as ")
    listed = parse(f"[{arguments}]")
    assert isinstance(listed, ast.List)
    first = ast.unparse(listed.elts[0]) if listed.elts else ""
    return [Printer(name, listed.elts, parse_slots(slot)[0] if slot else first if first in REGISTER_SLOTS else "")]


def parse_syntax(text: str) -> Syntax:
    syntax: Syntax = []
    depth, pending = 0, ""
    for token in re.findall(r"\\.|.", text):
        depth += {"{": 1, "}": -1}.get(token, 0)
        if token == "{" and depth == 1:
            syntax.append(pending)
            pending = ""
        elif token == "}" and depth == 0:
            syntax += parse_placeholder(pending)
            pending = ""
        else:
            pending += token if depth else token[-1]
    if depth:
        raise TableError(f"unbalanced braces in '{text}'")
    return [part for part in syntax + [pending] if part != ""]


def printers(syntax: Syntax) -> list[Printer]:
    found = []
    for part in syntax:
        if isinstance(part, Printer):
            found.append(part)
        elif isinstance(part, Choice):
            found += [printer for option in part.options for printer in printers(option)]
    return found
