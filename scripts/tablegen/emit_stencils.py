"""Writes the stencils: the same calls as the handlers, on an op that is full of holes."""

from .emit_handlers import constant_call, form_functions, handler_name, source_name
from .fast_paths import Choice, FastPaths
from .headers import Function, Headers
from .variants import Variant


def stencil(function: Function, variant: Variant, rank: int, choice: Choice, headers: Headers) -> str:
    name = f"stencil_{handler_name(function.name.removesuffix('_avx2'), variant)}__choice_{rank}"
    call = constant_call(function, variant, headers)
    body = {"HOST_SIMD": f"if (UNLIKELY(!{call})) cpu_exit_to_slow_path(cpu, op); hole_next(cpu);",
            "BRANCH": f"go_on_at(cpu, {call});"}.get(function.kind, f"{call}; hole_next(cpu);")
    assumed = "".join(f"ASSUME(op, {member}, {value}); " for member, value in choice.assumed)
    return (f"STENCIL {name}(Cpu *cpu) {{ StencilOp holes = op_of_holes({int(choice.narrow)}); Op *op = &holes.op; "
            f"{assumed}{body} }}")


def stencil_sources(variants: dict[str, set[Variant]], paths: FastPaths, headers: Headers) -> dict[str, str]:
    files: dict[str, list[str]] = {}
    for name in sorted(variants):
        function = headers.host_simd.get(name, headers.operations[name])
        if function.kind in ("OPERATION", "BRANCH", "HOST_SIMD"):
            lines = files.setdefault(f"stencils_{source_name(function)}", [f'#include "{function.header}"', ""])
            lines += form_functions(function, variants[name], headers)
            lines += [stencil(function, variant, rank, choice, headers) for variant in sorted(variants[name])
                      for rank, choice in enumerate(paths.choices(name, variant))]
    return {file: "\n".join(lines) + "\n" for file, lines in files.items()}
