"""The lines that describe an instruction, in a signature or under an entry, and the C that each becomes."""

import ast
from dataclasses import dataclass
from typing import Callable

from .expressions import TableError, parse
from .headers import REGISTER_SLOTS, Headers
from .source import parse_arguments, split_at_commas

ROLES = {
    "reads": "HALFSTEP_ROLE_READ",
    "writes": "HALFSTEP_ROLE_WRITE",
    "base": "HALFSTEP_ROLE_READ | HALFSTEP_ROLE_BASE",
    "offset": "HALFSTEP_ROLE_READ | HALFSTEP_ROLE_OFFSET",
}
KEYWORDS = (*ROLES, "lanes", "class", "accesses")
# The members of SlotUse that `lanes` may set besides the kind, with their defaults.
LANE_MEMBERS = {"size": "size", "first": "0", "count": "0", "group": "1"}


@dataclass(frozen=True)
class Fact:
    """If the condition holds, each member of the C Signature gets its value."""

    condition: ast.expr
    assignments: list[tuple[str, ast.expr | str]]  # such as ("classes |=", "..."); a string is C already
    slots_with_roles: tuple[str, ...] = ()

    def c(self, translate: Callable[[ast.expr], str]) -> str:
        statements = (f"signature->{target} {value if isinstance(value, str) else translate(value)};"
                      for target, value in self.assignments)
        return f"if ({translate(self.condition)} != 0) {{ {' '.join(statements)} }}"


def parse_slots(text: str) -> tuple[str, ...]:
    slots = tuple(split_at_commas(text))
    if unknown := [slot for slot in slots or [""] if slot not in REGISTER_SLOTS]:
        raise TableError(f"'{unknown[0]}' is not one of the registers {', '.join(REGISTER_SLOTS)}")
    return slots


def member(slot: str, name: str) -> str:
    return f"slots[SLOT_{slot.upper()}].{name}"


def parse_lanes(slots: tuple[str, ...], text: str) -> list[tuple[str, ast.expr | str]]:
    kind, *rest = split_at_commas(text) or [""]
    given = parse_arguments(", ".join(rest))
    if unknown := given.keys() - LANE_MEMBERS.keys():
        raise TableError(f"lanes have no '{min(unknown)}'")
    defaults = {name: parse(default) for name, default in LANE_MEMBERS.items()}
    values = {"is_vector": parse("1"), "kind": parse(kind)} | defaults | given
    return [(f"{member(slot, name)} =", value) for slot in slots for name, value in values.items()]


def parse_class(name: str, headers: Headers) -> tuple[str, str]:
    if f"HALFSTEP_CLASS_{name}" not in headers.constants:
        raise TableError(f"there is no HALFSTEP_CLASS_{name}")
    return "classes |=", f"UINT64_C(1) << HALFSTEP_CLASS_{name}"


def parse_fact(keyword: str, text: str, headers: Headers) -> Fact:
    head, _, lanes = text.partition(":") if keyword == "lanes" else (text, "", "")
    subject, _, guard = head.partition(" if ")
    condition = parse(guard or "1")
    if keyword == "class":
        return Fact(condition, [parse_class(name, headers) for name in split_at_commas(subject)])
    if keyword == "accesses":
        return Fact(condition, [("has_system_operand =", "true"), ("system_encoding =", parse(subject))])
    slots = parse_slots(subject)
    if keyword == "lanes":
        return Fact(condition, parse_lanes(slots, lanes))
    return Fact(condition, [(f"{member(slot, 'roles')} |=", ROLES[keyword]) for slot in slots], slots)
