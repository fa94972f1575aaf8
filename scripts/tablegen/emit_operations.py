"""Writes what the rest of the simulator knows of operations: their signatures, and their parameters by name."""

from .headers import MAX_PARAMETERS, Headers
from .signatures import Signature
from .source import errors_at

UNUSED = "__attribute__((unused))"
DESCRIBE_PARAMETERS = f"({UNUSED} Signature *signature, {UNUSED} const Insn *insn, {UNUSED} uint32_t word)"


def describe_prototype(operation: str) -> str:
    return f"void describe_{operation}{DESCRIBE_PARAMETERS}"


def signatures_source(signatures: list[Signature], headers: Headers) -> str:
    includes, lines = {"decoder/description.h"}, []
    for signature in signatures:
        prototype = describe_prototype(signature.operation.name)
        lines += [f"{prototype};", prototype, "{"]
        for place, stanza, fact in signature.facts:
            with errors_at(place):
                lines.append(fact.c(lambda node: headers.c(signature.expression(node, stanza), includes)))
        lines += ["}", ""]
    return "\n".join([*(f'#include "{header}"' for header in sorted(includes)), *lines])


def operations_header(names: list[str], headers: Headers) -> str:
    """Each struct fills the union, so that an initialiser leaves no byte of it unspecified."""
    members = []
    for name in names:
        if parameters := headers.operations[name].parameters:
            padding = [f"unused_{i}" for i in range(len(parameters), MAX_PARAMETERS)]
            members.append(f"struct {{ uint8_t {', '.join([*parameters, *padding])}; }} {name};")
    return "\n".join([
        "#pragma once", '#include "decoder/op.h"',
        *(f"extern const Operation operation_{name};" for name in names),
        "typedef union Parameters {", "uint8_t by_position[MAX_PARAMETERS];", *members, "} Parameters;", "",
    ])
