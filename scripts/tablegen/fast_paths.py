"""Reads isa/fast_paths: the variants that only the block builder asks for, and those that are fused."""

import ast
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from .expressions import TableError, evaluate_source
from .headers import Headers
from .source import errors_at, logical_lines
from .tables import check_arguments, parse_call
from .variants import Variant

Specialisation = tuple[str, Variant]
Sequence = tuple[Specialisation, ...]


@dataclass
class FastPaths:
    extra: list[Specialisation] = field(default_factory=list)
    fused: list[Sequence] = field(default_factory=list)


def expand(text: str, headers: Headers) -> list[Specialisation]:
    """Each argument is a value, or a tuple or range of values."""
    operation, arguments = parse_call(text, headers)
    check_arguments(operation, arguments, headers.variant_names(operation))
    try:
        given = {name: evaluate_source(ast.unparse(node), headers.constants) for name, node in arguments.items()}
    except NameError as error:
        raise TableError(f"nothing is called '{error.name}'") from None
    values = [given.get(name, 0) for name in headers.variant_names(operation)]
    return [(operation.name, variant) for variant in product(*([v] if isinstance(v, int) else v for v in values))]


def read_fast_paths(root: Path, headers: Headers) -> FastPaths:
    paths = FastPaths()
    sets: dict[str, list[Specialisation]] = {}
    current = paths.extra
    for number, text in logical_lines(root / "isa/fast_paths"):
        with errors_at(f"isa/fast_paths:{number}"):
            match text.split():
                case ["set", name]:
                    current = sets[name] = []
                case ["fuse", *names] if sets.keys() >= set(names):
                    paths.fused += product(*(sets[name] for name in names))
                case [name] if name in sets:
                    current += sets[name]
                case _ if text[0].isspace():
                    current += expand(text, headers)
                case _:
                    raise TableError("expected 'set NAME', 'fuse SET SET...' or an indented member")
    paths.extra = [member for members in sets.values() for member in members]
    # Blocks are fused from the end, so a sequence is found by way of its tails.
    paths.fused = sorted({sequence[start:] for sequence in paths.fused for start in range(len(sequence) - 1)})
    return paths
