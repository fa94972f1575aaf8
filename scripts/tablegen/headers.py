"""What the tables can refer to, read from the C headers so that it is declared only once."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .expressions import Expr, TableError, constant

MARKED = re.compile(r"^(OPERATION|BRANCH|UNSPECIALISED|SYSTEM|HOST_SIMD)\s[^(]*?(\w+)\(([^)]*)\)", re.M)
DEFINITION = re.compile(r"(\w+)\(\s*Cpu \*cpu,\s+const Op \*op,\s+Form f[^)]*\)\s*\{\n(.*?)^\}", re.M | re.S)
FUNCTION = re.compile(r"^[A-Za-z_][\w *]*?[ *](\w+)\(([^)]*)\)\s*[;{]", re.M)
MAX_PARAMETERS = 8
REGISTER_SLOTS = ("d", "e", "n", "m", "a")
# The classes and lane kinds are public, and the tables use the same enumerators.
PUBLIC_HEADER = "sim/include/halfstep/instruction.h"


@dataclass(frozen=True)
class Function:
    name: str
    header: str
    parameters: tuple[str, ...]
    kind: str = ""


@dataclass
class Headers:
    constants: dict[str, int] = field(default_factory=dict)
    operations: dict[str, Function] = field(default_factory=dict)
    host_simd: dict[str, Function] = field(default_factory=dict)
    decoder_functions: dict[str, Function] = field(default_factory=dict)
    form_members: tuple[str, ...] = ()
    immediates: dict[str, str] = field(default_factory=dict)  # members of Op, with the first that shares their storage
    # For each function shaped like an operation: the members of Op that its own body reads, and the file that holds it.
    op_members_read: dict[str, tuple[set[str], str]] = field(default_factory=dict)

    def operation(self, name: str) -> Function:
        if name not in self.operations:
            raise TableError(f"no header under isa/ declares an operation called '{name}'")
        return self.operations[name]

    def variant_names(self, operation: Function) -> tuple[str, ...]:
        return self.form_members + operation.parameters

    def constant(self, name: str) -> Expr:
        """A lane kind may be named without its prefix."""
        value = self.constants.get(name, self.constants.get(f"HALFSTEP_LANE_{name}"))
        if value is None:
            raise TableError(f"nothing is called '{name}'")
        return constant(value)

    def include(self, function: str, includes: set[str]) -> Function:
        if function not in self.decoder_functions:
            raise TableError(f"no header under decoder/ declares {function}()")
        includes.add(self.decoder_functions[function].header)
        return self.decoder_functions[function]

    def c(self, expression: Expr, includes: set[str]) -> str:
        """The expression as C. The headers that it needs are added to `includes`."""
        for function in expression.functions:
            self.include(function, includes)
        return expression.c


def parameter_names(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"(\w+)\s*(?:,|$)", text))


def read_enums(text: str, constants: dict[str, int]) -> None:
    """An enumerator whose value needs a C compiler is left out, with those counted on from it."""
    for body in re.findall(r"\benum\s*\w*\s*\{([^}]*)\}", text):
        value: int | None = -1
        for item in filter(None, map(str.strip, body.split(","))):
            name, _, given = map(str.strip, item.partition("="))
            if given:
                try:
                    value = int(eval(given, {"__builtins__": {}}, constants))
                except (NameError, SyntaxError, TypeError):
                    value = None
            elif value is not None:
                value += 1
            if value is not None:
                constants[name] = value


def read_operations(text: str, header: str, headers: Headers) -> None:
    for kind, name, parameters in MARKED.findall(text):
        names = parameter_names(parameters)
        if names[:3] != ("cpu", "op", "f") or len(names) > 3 + MAX_PARAMETERS:
            raise TableError(f"{header}: {name} must take cpu, op, f and at most {MAX_PARAMETERS} more")
        known = headers.host_simd if kind == "HOST_SIMD" else headers.operations
        key = name.removesuffix("_avx2")
        if key in known:
            raise TableError(f"{header}: {name} is also in {known[key].header}")
        known[key] = Function(name, header, names[3:], kind)


def read_immediates(op_members: str) -> dict[str, str]:
    immediates = {"imm": "imm"}
    for union in re.findall(r"union \{([^}]*)\}", op_members):
        names = re.findall(r"(?:int8_t|bool) (\w+);", union)
        immediates |= {name: names[0] for name in names}
    return immediates


def without_comments(path: Path) -> str:
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", path.read_text(encoding="utf-8"), flags=re.S)


def read_headers(root: Path) -> Headers:
    headers = Headers()
    read_enums(without_comments(root / PUBLIC_HEADER), headers.constants)
    for folder in ("fp", "decoder", "isa"):
        for path in sorted((root / folder).rglob("*.h")):
            header = str(path.relative_to(root))
            text = without_comments(path)
            read_enums(text, headers.constants)
            if folder == "isa":
                read_operations(text, header, headers)
            elif folder == "decoder" or header == "fp/base.h":
                for name, parameters in FUNCTION.findall(text):
                    headers.decoder_functions[name] = Function(name, header, parameter_names(parameters))
            if form := re.search(r"struct Form \{([^}]*)\}", text):
                headers.form_members = tuple(re.findall(r"(\w+);", form[1]))
            if op := re.search(r"^struct Op \{(.*?)^\};", text, re.S | re.M):
                headers.immediates = read_immediates(op[1])
    for path in (root / "isa").rglob("*.[ch]"):  # a SYSTEM operation's body is not in its header
        for name, body in DEFINITION.findall(without_comments(path)):
            headers.op_members_read[name] = set(re.findall(r"\bop->(\w+)", body)), str(path.relative_to(root))
    for name, host_simd in headers.host_simd.items():
        if name not in headers.operations or headers.operations[name].parameters != host_simd.parameters:
            raise TableError(f"{host_simd.header}: {host_simd.name} has no operation with the same parameters")
    return headers
