"""The integer expressions of the tables: Python syntax, evaluated here and also translated to C."""

import ast
from dataclasses import dataclass
from typing import Any, Callable, Mapping


class TableError(Exception):
    """A mistake in a table or in a header that the tables refer to."""


# Those that the generator can evaluate itself. Their C equivalents are in fp/base.h and decoder/fields.h.
BUILTINS: dict[str, Callable[..., Any]] = {
    "bit": lambda value, position: value >> position & 1,
    "bits": lambda value, high, low: value >> low & ((1 << (high - low + 1)) - 1),
    "ones": lambda width: (1 << width) - 1,
    "highest_bit": lambda value: value.bit_length() - 1,
    "lowest_bit": lambda value: (value & -value).bit_length() - 1 if value else 64,
    "count_bits": lambda value: bin(value).count("1"),
    "sign_extend": lambda value, width: (value & ((1 << width) - 1) ^ 1 << (width - 1)) - (1 << (width - 1)),
}

C_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%", ast.RShift: ">>",
    ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<",
    ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.And: "&&", ast.Or: "||", ast.USub: "-", ast.Invert: "~",
}


@dataclass(frozen=True)
class Expr:
    """An expression over an instruction's fields and context, with every other name expanded."""

    c: str
    python: str
    names: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()

    @property
    def evaluable(self) -> bool:
        return self.functions <= BUILTINS.keys()


def constant(value: int) -> Expr:
    return Expr(f"INT64_C({value})" if value < 1 << 63 else f"((int64_t){value:#x}u)", str(value))


def variable(name: str, c: str) -> Expr:
    return Expr(c, name, frozenset([name]))


def combine(c: str, python: str, *parts: Expr, function: str = "") -> Expr:
    """Fill the {} of both templates from `parts`."""
    return Expr(
        c.format(*(part.c for part in parts)),
        python.format(*(part.python for part in parts)),
        frozenset[str]().union(*(part.names for part in parts)),
        frozenset([function] if function else []).union(*(part.functions for part in parts)),
    )


def call(function: str, arguments: list[Expr]) -> Expr:
    holes = ", ".join("{}" for _ in arguments)
    return combine(f"((int64_t){function}({holes}))", f"{function}({holes})", *arguments, function=function)


def parse(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except SyntaxError as error:
        raise TableError(f"cannot parse '{text.strip()}': {error.msg}") from None


def join(operator: type, parts: list[Expr]) -> Expr:
    c = f" {C_OPERATORS[operator]} ".join("{} != 0" for _ in parts)
    python = f" {operator.__name__.lower()} ".join("{}" for _ in parts)
    return combine(f"((int64_t)({c}))", f"bool({python})", *parts)


def compare(left: Expr, operator: ast.cmpop, right: ast.expr, lookup: Callable[[str], Expr]) -> Expr:
    if isinstance(operator, (ast.In, ast.NotIn)) and isinstance(right, ast.Tuple):
        if isinstance(operator, ast.In):
            return join(ast.Or, [compare(left, ast.Eq(), item, lookup) for item in right.elts])
        return join(ast.And, [compare(left, ast.NotEq(), item, lookup) for item in right.elts])
    sign = C_OPERATORS[type(operator)]
    return combine(f"((int64_t)({{}} {sign} {{}}))", f"({{}} {sign} {{}})", left, translate(right, lookup))


def translate(node: ast.expr, lookup: Callable[[str], Expr]) -> Expr:
    """Every value is an int64_t in C. Unlike Python's, `and` and `or` give 0 or 1."""

    def each(*nodes: ast.expr) -> list[Expr]:
        return [translate(child, lookup) for child in nodes]

    match node:
        case ast.Constant(value=int(value)):
            return constant(int(value))
        case ast.Name(id=name):
            return lookup(name)
        case ast.BinOp(op=ast.LShift()):
            return combine("((int64_t)((uint64_t){} << {}))", "({} << {})", *each(node.left, node.right))
        case ast.BinOp() if type(node.op) in C_OPERATORS:
            sign = C_OPERATORS[type(node.op)]
            python = f"({{}} {sign.replace('/', '//')} {{}})"
            return combine(f"({{}} {sign} {{}})", python, *each(node.left, node.right))
        case ast.UnaryOp(op=ast.Not()):
            return combine("((int64_t)({} == 0))", "(not {})", *each(node.operand))
        case ast.UnaryOp() if type(node.op) in C_OPERATORS:
            template = f"({C_OPERATORS[type(node.op)]}{{}})"
            return combine(template, template, *each(node.operand))
        case ast.BoolOp():
            return join(type(node.op), each(*node.values))
        case ast.Compare():
            lefts = each(node.left, *node.comparators[:-1])
            links = [compare(*link, lookup) for link in zip(lefts, node.ops, node.comparators)]
            return links[0] if len(links) == 1 else join(ast.And, links)
        case ast.IfExp():
            parts = each(node.test, node.body, node.orelse)
            return combine("({0} != 0 ? {1} : {2})", "({1} if {0} else {2})", *parts)
        case ast.Subscript(value=ast.Tuple(elts=items)):
            holes = ", ".join("{}" for _ in items)
            return combine(f"((const int64_t[]){{{{{holes}}}}})[{{}}]", f"({holes},)[{{}}]", *each(*items, node.slice))
        case ast.Call(func=ast.Name(id=function), keywords=[]):
            return call(function, each(*node.args))
    raise TableError(f"'{ast.unparse(node)}' is not allowed in a table")


def evaluate_source(source: str, values: Mapping[str, Any]) -> Any:
    """Evaluate text put together from Expr.python."""
    return eval(source, {**BUILTINS, **values})
