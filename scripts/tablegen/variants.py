"""Finds the variants that each operation is specialised for. One that is missed here still runs, slowly."""

import ast
from itertools import product
from math import prod
from typing import Iterable, Sequence

from .entries import CONTEXT, Entry
from .expressions import Expr, TableError, constant, evaluate_source

Variant = tuple[int, ...]  # the members of Form, then the operation's parameters
MAX_COMBINATIONS = 1 << 15


def variant_expressions(entry: Entry) -> list[Expr]:
    arguments = entry.attributes.arguments
    names = entry.headers.variant_names(entry.operation)
    return [entry.expression(arguments[name]) if name in arguments else constant(0) for name in names]


def values_to_try(entry: Entry, name: str) -> Sequence[int]:
    if not entry.is_field(name):
        return CONTEXT[name][1] or [0]
    width = entry.pattern.field_width(name)
    if width <= 5:
        return range(1 << width)
    return sorted({value for power in range(width) for value in (1 << power, (2 << power) - 1)} | {0})


def terms(nodes: Iterable[ast.expr], operator: type) -> list[ast.expr]:
    return [term for node in nodes
            for term in (node.values if isinstance(node, ast.BoolOp) and isinstance(node.op, operator) else [node])]


def possible_values(entry: Entry, expressions: list[Expr]) -> set[tuple[int, ...]]:
    """The values that the expressions take together, on words that the entry defines."""
    if not all(expression.evaluable for expression in expressions):
        raise TableError("a form, parameter or mnemonic depends on a C function")
    names = sorted(frozenset[str]().union(*(expression.names for expression in expressions)))
    required = [(entry.expression(term), "") for term in terms(entry.attributes.when, ast.And)]
    required += [(entry.expression(term), "not ") for term in terms(entry.attributes.undefined, ast.Or)]
    tests = [f"{sense}{test.python}" for test, sense in required if test.evaluable and test.names <= set(names)]
    domains = [values_to_try(entry, name) for name in names]
    if prod(map(len, domains)) > MAX_COMBINATIONS:
        raise TableError(f"its form depends on too many bits: {', '.join(names)}")
    results = "".join(f"int({expression.python}), " for expression in expressions)
    source = f"lambda {', '.join(names)}: ({results}) if {' and '.join(tests) or True} else None"
    function = evaluate_source(source, {})
    found = set()
    for values in product(*domains):
        try:
            found.add(function(*values))
        except (ValueError, IndexError, ZeroDivisionError):
            continue  # a negative shift or the like, on a word that some wider test makes undefined
    return found - {None}


def entry_variants(entry: Entry) -> set[Variant]:
    return {v for v in possible_values(entry, variant_expressions(entry)) if all(0 <= x < 256 for x in v)}
