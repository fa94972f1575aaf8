"""The kernels in firmware/bench: how each is built, and which target it counts towards."""

import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "firmware/bench"


@dataclass(frozen=True)
class Kernel:
    name: str
    isa: str
    sources: tuple[str, ...]
    flags: tuple[str, ...] = ()
    # Regular expressions for instructions that the kernel exists to run. A test looks for them.
    instructions: tuple[str, ...] = ()
    # The same kernel with the MMU off, if this one turns it on.
    without_mmu: "Kernel | None" = None

    def linked_with(self, support: str, suffix: str) -> "Kernel":
        return replace(self, name=f"{self.name}-{suffix}", sources=(*self.sources, f"support/{support}"))

    def with_mmu(self) -> "Kernel":
        return replace(self.linked_with("mmu_on.c", "mmu"), without_mmu=self)

    def build(self, folder: Path, work_percent: int = 100) -> Path:
        """Compile into `folder`, unless an up-to-date program is there."""
        program = folder / (f"{self.name}.elf" if work_percent == 100 else f"{self.name}.{work_percent}.elf")
        sources = [SOURCES / name for name in (*self.sources, "support/bench.c")]
        compiler = ROOT / "scripts/guest-cc"
        inputs = [*sources, SOURCES / "support/bench.h", compiler, Path(__file__)]
        if not program.exists() or program.stat().st_mtime < max(path.stat().st_mtime for path in inputs):
            folder.mkdir(parents=True, exist_ok=True)
            flags = ["-O2", "-g", "-Wall", "-Wextra", "-fno-math-errno", f"-DWORK_PERCENT={work_percent}"]
            subprocess.run([compiler, self.isa, *flags, *self.flags, "-I", SOURCES / "support", *sources,
                            "-o", program], check=True)
        return program


@dataclass(frozen=True)
class Group:
    name: str
    kernels: tuple[Kernel, ...]
    # Targets for the geometric mean of QEMU's time over halfstep's.
    must_reach: float | None = None
    aim: float | None = None


SCALAR = "-fno-tree-vectorize"

GEMM_F16 = Kernel("gemm-f16-a64", "a64", ("vector/gemm_f16.c",), (), (r"fmla\sv\d+\.8h",))
GEMM_F32 = Kernel("gemm-f32-a64", "a64", ("vector/gemm_f32.c",), ("-O3",), (r"fmla\sv\d+\.4s",))
INTEGER = {
    f"{name}-{isa}": Kernel(f"{name}-{isa}", isa, (f"integer/{name}.c",), (SCALAR,))
    for name in ("sort", "hash", "parse", "tree", "interpreter")
    for isa in ("a64", "t32")
}

GROUPS = (
    Group("vector", must_reach=20, aim=30, kernels=(
        GEMM_F16,
        Kernel("fir-f16-a32", "a32", ("vector/fir_f16.c",), (),
               (r"vfma\.f16\sq", r"vmin\.f16\sq", r"vmax\.f16\sq")),
        Kernel("median-f32-a32", "a32", ("vector/median_f32.c",), (), (r"vmin\.f32\sq", r"vmax\.f32\sq")),
        Kernel("pixels-a64", "a64", ("vector/pixels.c",), (), ("ld2", "ld3", "ld4", "st2", "st3", "st4")),
    )),
    Group("scalar FP16", must_reach=3, aim=5, kernels=(
        Kernel("biquad-chained-a32", "a32", ("scalar/biquad_f16.c",), (SCALAR, "-ffp-contract=off"),
               (r"vmla\.f16\ss", r"vmls\.f16\ss")),
        Kernel("biquad-fused-a32", "a32", ("scalar/biquad_f16.c",), (SCALAR, "-ffp-contract=fast"),
               (r"vfma\.f16\ss",)),
    )),
    Group("scalar single and double", must_reach=1, aim=1.7, kernels=(
        Kernel("nbody-f64-a64", "a64", ("scalar/nbody_f64.c",), (SCALAR,), (r"fmadd\sd", r"fsqrt\sd")),
        Kernel("solve-f64-t32", "t32", ("scalar/solve_f64.c",), (SCALAR,), (r"vfms\.f64", r"vdiv\.f64")),
        Kernel("raycast-f32-a64", "a64", ("scalar/raycast_f32.c",), (SCALAR,), (r"fmadd\ss", r"fcmpe?\ss")),
        Kernel("fft-f32-a32", "a32", ("scalar/fft_f32.c",), (SCALAR,), (r"vfma\.f32\ss",)),
    )),
    Group("integer", must_reach=0.75, aim=1.15, kernels=tuple(INTEGER.values())),
    Group("neighbours", kernels=(
        replace(GEMM_F16, name="gemm-f16-a64-relu", flags=("-DRELU",)),
        GEMM_F16.linked_with("flush_to_zero.c", "fz16"),
        GEMM_F32,
        GEMM_F32.linked_with("flush_to_zero.c", "fz"),
        Kernel("dot-i8-a64", "a64", ("vector/dot_i8.c",), ("-march=armv8.2-a+fp16+dotprod",), ("sdot",)),
        Kernel("large-code-a64", "a64", ("integer/large_code.c", "integer/large_code_functions.S")),
        GEMM_F16.with_mmu(),
        INTEGER["tree-a64"].with_mmu(),
    )),
)

KERNELS = {kernel.name: kernel for group in GROUPS for kernel in group.kernels}
