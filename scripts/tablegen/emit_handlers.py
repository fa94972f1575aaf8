"""Writes the handlers: each operation compiled once as the slow path, and once for each variant."""

from typing import Iterable

from .headers import Function, Headers
from .variants import Variant

SIGNATURE = "(Cpu *cpu, const Op *op)"


def handler_name(name: str, variant: Variant) -> str:
    return f"run_{name}__{'_'.join(map(str, variant))}"


def prototype(name: str) -> str:
    return f"HIDDEN void {name}{SIGNATURE};"


def form_function_name(function: Function, form: Variant) -> str:
    return f"{function.name}__{'_'.join(map(str, form))}"


def form_functions(function: Function, variants: Iterable[Variant], headers: Headers) -> list[str]:
    """The function with each form as a constant. Its body is then pruned once for a form, not for each variant."""
    result = {"BRANCH": "const Op *", "HOST_SIMD": "bool "}.get(function.kind, "void ")
    parameters = "".join(f", unsigned {name}" for name in function.parameters)
    lines = []
    for form in sorted({variant[:len(headers.form_members)] for variant in variants}):
        members = ", ".join(f".{member} = {value}" for member, value in zip(headers.form_members, form))
        arguments = ", ".join(["cpu", "op", f"(Form){{{members}}}", *function.parameters])
        lines.append(f"INLINE {result}{form_function_name(function, form)}(Cpu *cpu, const Op *op{parameters}) "
                     f"{{ return {function.name}({arguments}); }}")
    return lines


def constant_call(function: Function, variant: Variant, headers: Headers) -> str:
    count = len(headers.form_members)
    return f"{form_function_name(function, variant[:count])}({', '.join(['cpu', 'op', *map(str, variant[count:])])})"


def advance(operation: Function, variant: Variant, headers: Headers) -> str:
    call = constant_call(operation, variant, headers)
    return f"op = {call};" if operation.kind == "BRANCH" else f"{call}; op++;"


def handler(name: str, body: str) -> str:
    return f"{prototype(name)}\nvoid {name}{SIGNATURE} {{ {body} dispatch(cpu, op); }}"


def fallback_name(operation: Function, variant: Variant) -> str:
    return "run_unspecialised" if operation.kind == "UNSPECIALISED" else handler_name(operation.name, variant)


def operation_source(operation: Function, variants: list[Variant], headers: Headers) -> list[str]:
    name, count = operation.name, len(headers.form_members)
    parameters = "".join(f", variant->parameters[{i}]" for i in range(len(operation.parameters)))
    lines = [f"static void slow_path_{name}(Cpu *cpu, const Op *op, const Variant *variant)",
             f"{{ (void){name}(cpu, op, slow_path_form(variant){parameters}); }}"]
    has_host_simd = name in headers.host_simd
    rows = []
    if operation.kind in ("OPERATION", "BRANCH") or has_host_simd:
        for variant in variants:
            if operation.kind != "UNSPECIALISED":
                lines.append(handler(handler_name(name, variant), advance(operation, variant, headers)))
            host_simd = "NULL"
            if has_host_simd:
                lines.append(prototype(handler_name(f"{name}_avx2", variant)))
                host_simd = f"ON_X86_64({handler_name(f'{name}_avx2', variant)})"
            form, rest = (", ".join(map(str, part or [0])) for part in (variant[:count], variant[count:]))
            stencils = f"stencils_{handler_name(name, variant)}"
            lines.append(f"STENCILS {stencils}[];")
            portable = fallback_name(operation, variant)
            rows.append(f"{{{{{{{form}}}, {{{rest}}}}}, {portable}, {host_simd}, {stencils}}},")
    if rows:
        lines += [f"static const Specialisation specialisations_{name}[] = {{", *rows, "};"]
    flags = operation.parameters.index("set_flags") if "set_flags" in operation.parameters else -1
    table = f"specialisations_{name}" if rows else "NULL"
    return lines + [f'const Operation operation_{name} = {{"{name}", KIND_{operation.kind}, {flags}, '
                    f"slow_path_{name}, {table}, {len(rows)}}};", ""]


def advance_on_host(name: str, variant: Variant, headers: Headers) -> str:
    """If the host SIMD path declines, the portable handler does the op and dispatches the next."""
    fallback = fallback_name(headers.operations[name], variant)
    call = constant_call(headers.host_simd[name], variant, headers)
    return f"if (UNLIKELY(!{call})) {{ {prototype(fallback)} {fallback}(cpu, op); return; }} op++;"


def host_simd_source(host_simd: Function, variants: list[Variant], headers: Headers) -> list[str]:
    name = host_simd.name.removesuffix("_avx2")
    return [handler(handler_name(host_simd.name, v), advance_on_host(name, v, headers)) for v in variants]


def source_name(function: Function) -> str:
    return function.header.removesuffix(".h").replace("/", "_") + ".c"


def handler_sources(variants: dict[str, set[Variant]], headers: Headers) -> dict[str, str]:
    """One file for each header, so that editing an operation recompiles only its neighbours."""
    files: dict[str, list[str]] = {}
    for name in sorted(variants):
        for function in filter(None, [headers.operations[name], headers.host_simd.get(name)]):
            write = host_simd_source if function.kind == "HOST_SIMD" else operation_source
            lines = files.setdefault(source_name(function), [f'#include "{function.header}"', ""])
            if function.kind not in ("UNSPECIALISED", "SYSTEM"):
                lines += form_functions(function, variants[name], headers)
            lines += write(function, sorted(variants[name]), headers)
    return {file: "\n".join(lines) + "\n" for file, lines in files.items()}
