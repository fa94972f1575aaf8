"""Reads the signature files under isa/, which say what each operation takes, reads and writes."""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

from .expressions import Expr, TableError, constant, translate, variable
from .facts import KEYWORDS, Fact, parse_fact
from .headers import REGISTER_SLOTS, Function, Headers
from .source import errors_at, logical_lines, parse_arguments, split_at_commas


@dataclass(frozen=True)
class Stanza:
    """Some operations, named on one line, to which the indented lines below apply."""

    operations: list[Function]
    lets: dict[str, ast.expr]


@dataclass
class Signature:
    operation: Function
    headers: Headers
    immediates: list[str] = field(default_factory=list)
    facts: list[tuple[str, Stanza, Fact]] = field(default_factory=list)  # each with its place

    @property
    def slots(self) -> list[str]:
        return [slot for slot in REGISTER_SLOTS if any(slot in fact.slots_with_roles for _, _, fact in self.facts)]

    def take(self, name: str) -> None:
        storage = self.headers.immediates
        if name not in storage:
            raise TableError(f"Op has no immediate called '{name}'")
        if name in self.headers.variant_names(self.operation):
            raise TableError(f"{self.operation.name} has a parameter called '{name}' too")
        if rivals := [other for other in self.immediates if storage[other] == storage[name]]:
            raise TableError(f"{self.operation.name} cannot take both '{rivals[0]}' and '{name}', which share a byte")
        self.immediates.append(name)

    def lookup(self, name: str, stanza: Stanza) -> Expr:
        """A parameter that only other operations of the stanza have is 0."""
        if name in self.headers.form_members:
            return variable(name, f"((int64_t)insn->variant.form.{name})")
        if name in self.operation.parameters:
            return variable(name, f"((int64_t)insn->variant.parameters[{self.operation.parameters.index(name)}])")
        if name in self.immediates or name in self.slots:
            return variable(name, f"((int64_t)insn->op.{name})")
        if name in stanza.lets:
            return self.expression(stanza.lets[name], stanza)
        if any(name in operation.parameters for operation in stanza.operations):
            return constant(0)
        return self.headers.constant(name)

    def expression(self, node: ast.expr, stanza: Stanza) -> Expr:
        return translate(node, lambda name: self.lookup(name, stanza))


def read_signature_file(path: Path, name: str, headers: Headers, signatures: dict[str, Signature]) -> None:
    stanza = Stanza([], {})
    unused_lets: dict[str, int] = {}
    for number, text in logical_lines(path):
        with errors_at(f"{name}:{number}"):
            keyword, _, rest = text.strip().partition(" ")
            for word in re.findall(r"\w+", text):
                unused_lets.pop(word, None)
            if text.startswith("let "):
                lets = parse_arguments(rest)
                unused_lets |= dict.fromkeys(lets, number)
                stanza = Stanza([], stanza.lets | lets)
            elif not text[0].isspace():
                stanza = Stanza([headers.operation(word) for word in text.split() if word != "|"], stanza.lets)
                for operation in stanza.operations:
                    signatures.setdefault(operation.name, Signature(operation, headers))
            elif keyword not in ("takes", *KEYWORDS) or not stanza.operations:
                raise TableError(f"expected the names of operations, or under them takes, {', '.join(KEYWORDS)}")
            else:
                for signature in (signatures[operation.name] for operation in stanza.operations):
                    if keyword == "takes":
                        for immediate in split_at_commas(rest):
                            signature.take(immediate)
                    else:
                        signature.facts.append((f"{name}:{number}", stanza, parse_fact(keyword, rest, headers)))
    for let, line in unused_lets.items():
        raise TableError(f"{name}:{line}: 'let {let}' has no effect: nothing uses it")


def read_signatures(root: Path, headers: Headers) -> dict[str, Signature]:
    signatures: dict[str, Signature] = {}
    for path in sorted((root / "isa").rglob("*signatures")):
        read_signature_file(path, str(path.relative_to(root)), headers, signatures)
    for signature in signatures.values():
        name = signature.operation.name
        if name not in headers.op_members_read:
            raise TableError(f"{signature.operation.header}: no file under isa/ defines {name}")
        members, file = headers.op_members_read[name]
        if untaken := members & headers.immediates.keys() - set(signature.immediates):
            raise TableError(f"{file}: {name} reads op->{min(untaken)}, which its signature does not take")
    return signatures
