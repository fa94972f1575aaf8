"""Reads isa/fast_paths: the variants that only the block builder asks for, and the extra stencils."""

import ast
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from .expressions import TableError, evaluate_source
from .headers import REGISTER_SLOTS, Headers
from .source import errors_at, logical_lines, parse_arguments
from .tables import check_arguments, parse_call
from .variants import Variant

Values = tuple[int, ...]


@dataclass(frozen=True)
class Choice:
    """One of a handler's stencils."""
    narrow: bool = False  # its immediate has only 32 bits
    assumed: tuple[tuple[str, int], ...] = ()  # the members of Op that are constants


@dataclass
class FastPaths:
    extra: list[tuple[str, Variant]] = field(default_factory=list)
    # For an operation: the values that some positions of a variant must have, and the stencil that it then gets.
    stencils: list[tuple[str, dict[int, Values], Choice]] = field(default_factory=list)

    def choices(self, name: str, variant: Variant) -> list[Choice]:
        """The best first."""
        listed = [choice for operation, wanted, choice in self.stencils
                  if operation == name and all(variant[i] in values for i, values in wanted.items())]
        return sorted(dict.fromkeys([*listed, Choice()]), key=lambda choice: (-len(choice.assumed), not choice.narrow))


def evaluate(arguments: dict[str, ast.expr], headers: Headers) -> dict[str, Values]:
    """Each argument is a value, or a tuple or range of values."""
    try:
        given = {name: evaluate_source(ast.unparse(node), headers.constants) for name, node in arguments.items()}
    except NameError as error:
        raise TableError(f"nothing is called '{error.name}'") from None
    return {name: (value,) if isinstance(value, int) else tuple(value) for name, value in given.items()}


def read_member(text: str, headers: Headers) -> tuple[str, dict[int, Values], int]:
    operation, arguments = parse_call(text, headers)
    names = headers.variant_names(operation)
    check_arguments(operation, arguments, names)
    return operation.name, {names.index(n): values for n, values in evaluate(arguments, headers).items()}, len(names)


def read_choices(text: str, headers: Headers) -> list[Choice]:
    arguments = parse_arguments(text)
    narrow = arguments.pop("narrow", None) is not None
    if unknown := set(arguments) - {*REGISTER_SLOTS, *headers.immediates}:
        raise TableError(f"Op has no member '{min(unknown)}'")
    given = evaluate(arguments, headers)
    members = [headers.immediates.get(name, name) for name in given]
    return [Choice(narrow, tuple(zip(members, values))) for values in product(*given.values())]


def read_fast_paths(root: Path, headers: Headers) -> FastPaths:
    paths = FastPaths()
    choices: list[Choice] = []
    for number, text in logical_lines(root / "isa/fast_paths"):
        with errors_at(f"isa/fast_paths:{number}"):
            keyword, _, rest = text.partition(" ")
            if text == "variants" or keyword == "stencil":
                choices = read_choices(rest, headers) if keyword == "stencil" else []
            elif not text[0].isspace():
                raise TableError("expected 'variants', 'stencil OPERAND=VALUE...' or an indented operation")
            elif choices:
                name, wanted, _ = read_member(text, headers)
                paths.stencils += [(name, wanted, choice) for choice in choices]
            else:
                name, wanted, count = read_member(text, headers)
                paths.extra += [(name, variant) for variant in product(*(wanted.get(i, (0,)) for i in range(count)))]
    return paths
