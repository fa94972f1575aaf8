"""Writes the handlers: each operation compiled once carefully, and once for each variant."""

from .fast_paths import Specialisation
from .headers import Function, Headers
from .variants import Variant

SIGNATURE = "(Cpu *cpu, const Op *op)"
PAIRS_PER_FILE = 400


def handler_name(name: str, variant: Variant) -> str:
    return f"run_{name}__{'_'.join(map(str, variant))}"


def prototype(name: str) -> str:
    return f"HIDDEN void {name}{SIGNATURE};"


def constant_call(function: Function, variant: Variant, headers: Headers) -> str:
    count = len(headers.form_members)
    form = ", ".join(f".{member} = {value}" for member, value in zip(headers.form_members, variant))
    return f"{function.name}({', '.join(['cpu', 'op', f'(Form){{{form}}}', *map(str, variant[count:])])})"


def advance(operation: Function, variant: Variant, headers: Headers) -> str:
    call = constant_call(operation, variant, headers)
    return f"op = {call};" if operation.kind == "BRANCH" else f"{call}; op++;"


def handler(name: str, body: str) -> str:
    """The only place that knows how ops are dispatched: by a tail call."""
    return f"{prototype(name)}\nvoid {name}{SIGNATURE} {{ {body} op->run(cpu, op); }}"


def fallback_name(operation: Function, variant: Variant) -> str:
    return "run_unspecialised" if operation.kind == "COMPACT" else handler_name(operation.name, variant)


def operation_source(operation: Function, variants: list[Variant], headers: Headers) -> list[str]:
    name, count = operation.name, len(headers.form_members)
    parameters = "".join(f", variant->parameters[{i}]" for i in range(len(operation.parameters)))
    lines = [f"static void careful_{name}(Cpu *cpu, const Op *op, const Variant *variant)",
             f"{{ (void){name}(cpu, op, careful_form(variant){parameters}); }}"]
    has_twin = name in headers.twins
    rows = []
    if operation.kind in ("OPERATION", "BRANCH") or has_twin:
        for variant in variants:
            if operation.kind != "COMPACT":
                lines.append(handler(handler_name(name, variant), advance(operation, variant, headers)))
            twin = "NULL"
            if has_twin:
                lines.append(prototype(handler_name(f"{name}_twin", variant)))
                twin = f"ON_X86_64({handler_name(f'{name}_twin', variant)})"
            form, rest = (", ".join(map(str, part or [0])) for part in (variant[:count], variant[count:]))
            rows.append(f"{{{{{{{form}}}, {{{rest}}}}}, {fallback_name(operation, variant)}, {twin}}},")
    if rows:
        lines += [f"static const Specialisation specialisations_{name}[] = {{", *rows, "};"]
    flags = operation.parameters.index("set_flags") if "set_flags" in operation.parameters else -1
    table = f"specialisations_{name}" if rows else "NULL"
    return lines + [f'const Operation operation_{name} = {{"{name}", KIND_{operation.kind}, {flags}, '
                    f"careful_{name}, {table}, {len(rows)}}};", ""]


def twin_source(twin: Function, variants: list[Variant], headers: Headers) -> list[str]:
    operation = headers.operations[twin.name.removesuffix("_twin")]
    lines = []
    for variant in variants:
        fallback, call = fallback_name(operation, variant), constant_call(twin, variant, headers)
        body = f"if (UNLIKELY(!{call})) {{ {fallback}(cpu, op); return; }} op++;"
        lines += [prototype(fallback), handler(handler_name(twin.name, variant), body)]
    return lines


def handler_sources(variants: dict[str, set[Variant]], headers: Headers) -> dict[str, str]:
    """One file for each header, so that editing an operation recompiles only its neighbours."""
    files: dict[str, list[str]] = {}
    for name in sorted(variants):
        for function in filter(None, [headers.operations[name], headers.twins.get(name)]):
            write = twin_source if function.kind == "TWIN" else operation_source
            file = function.header.removesuffix(".h").replace("/", "_") + ".c"
            lines = files.setdefault(file, ['#include "isa/operation.h"', f'#include "{function.header}"', ""])
            lines += write(function, sorted(variants[name]), headers)
    return {file: "\n".join(lines) + "\n" for file, lines in files.items()}


def pair_sources(pairs: list[tuple[Specialisation, Specialisation]], headers: Headers) -> dict[str, str]:
    """A fused handler is the two operations, one after the other, with no dispatch between them."""
    files, rows, declared = {}, [], set()
    for start in range(0, len(pairs), PAIRS_PER_FILE):
        includes, lines = {"isa/operation.h"}, []
        for pair in pairs[start:start + PAIRS_PER_FILE]:
            first, second = (advance(headers.operations[name], variant, headers) for name, variant in pair)
            if headers.operations[pair[0][0]].kind == "BRANCH":
                first = f"const Op *next = op + 1; {first} if (op != next) {{ op->run(cpu, op); return; }}"
            halves = [handler_name(*half) for half in pair]
            includes.update(headers.operations[name].header for name, _ in pair)
            lines.append(handler("_then_".join(halves), f"{first} {second}"))
            declared.update([*halves, "_then_".join(halves)])
            rows.append(f"{{{', '.join(halves)}, {'_then_'.join(halves)}}},")
        lines = [f'#include "{header}"' for header in sorted(includes)] + lines
        files[f"pairs_{start // PAIRS_PER_FILE}.c"] = "\n".join(lines) + "\n"
    files["pairs.c"] = "\n".join([
        '#include "isa/operation.h"', *map(prototype, sorted(declared)),
        "const FusedPair fused_pairs[] = {", *rows, "{NULL, NULL, NULL}};", "",
    ])
    return files
