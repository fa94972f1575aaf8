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

    def compiled_with(self, flag: str, suffix: str) -> "Kernel":
        return replace(self, name=f"{self.name}-{suffix}", flags=(*self.flags, flag))

    def with_mmu(self) -> "Kernel":
        return replace(self.linked_with("mmu_on.c", "mmu"), without_mmu=self)

    def build(self, folder: Path, work_percent: int = 100) -> Path:
        """Compile into `folder`, unless an up-to-date program is there."""
        program = folder / (f"{self.name}.elf" if work_percent == 100 else f"{self.name}.{work_percent}.elf")
        sources = [SOURCES / name for name in (*self.sources, "support/bench.c")]
        compiler = ROOT / "scripts/guest-cc"
        inputs = [*sources, *SOURCES.glob("support/*.h"), compiler, Path(__file__)]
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
    # Targets for QEMU's time over halfstep's: for each kernel, or else for their geometric mean.
    must_reach: float
    aim: float
    for_each: bool = False


SCALAR = "-fno-tree-vectorize"
MMU = "support/mmu_on.c"

GEMM_F16 = Kernel("gemm-f16-a64", "a64", ("vector/gemm_f16.c",), (), (r"fmla\sv\d+\.8h",))
GEMM_F32 = Kernel("gemm-f32-a64", "a64", ("vector/gemm_f32.c",), ("-O3", "-DROUNDS=450"), (r"fmla\sv\d+\.4s",))
NBODY_F64 = Kernel("nbody-f64-a64", "a64", ("scalar/nbody_f64.c",), (SCALAR,), (r"fmadd\sd", r"fsqrt\sd"))
INTEGER = {
    f"{name}-{isa}": Kernel(f"{name}-{isa}", isa, (f"integer/{name}.c",), (SCALAR,))
    for name in ("sort", "hash", "parse", "tree", "interpreter")
    for isa in ("a64", "t32")
}
FIR_F16 = Kernel("fir-f16-a32", "a32", ("vector/fir_f16.c",), (), (r"vfma\.f16\sq", r"vmin\.f16\sq", r"vmax\.f16\sq"))
MEDIAN_F32 = Kernel("median-f32-a32", "a32", ("vector/median_f32.c",), (), (r"vmin\.f32\sq", r"vmax\.f32\sq"))
SOFTMAX_F16 = Kernel("softmax-f16-a64", "a64", ("vector/softmax_f16.c",), (), (r"fmla\sv\d+\.8h", "fmaxv"))


def strings(isa: str, rounds: int) -> Kernel:
    return Kernel(f"strings-{isa}", isa, ("integer/strings.c",), ("-fno-builtin", f"-DROUNDS={rounds}"))


def word_strings(isa: str, rounds: int) -> Kernel:
    renamed = (f"-D{name}=word_{name}" for name in ("strlen", "strcpy", "memcpy", "memset"))
    return Kernel(f"strings-unaligned-{isa}", isa, ("integer/strings.c", "integer/word_strings.c", MMU),
                  ("-fno-builtin", f"-DROUNDS={rounds}", *renamed), ("<word_memcpy>",))


def large_code(megabytes: int, rounds: int) -> Kernel:
    room_for_code = "-Wl,--defsym=__flash_size=0x1000000,--defsym=__ram=0x41000000"
    return Kernel(f"code-{megabytes}mb-a64", "a64", ("integer/large_code.c", "integer/large_code_functions.S"),
                  (f"-DMEGABYTES={megabytes}", f"-DROUNDS={rounds}", "-g0", room_for_code))


def system(name: str, isa: str, source: str, *instructions: str, flags: tuple[str, ...] = (),
           at_el0: bool = False) -> Kernel:
    """Like an operating system, it has the MMU on and leaves the floating-point registers alone."""
    sources = (f"system/{source}.c", MMU, *(["support/el0.S"] if at_el0 else []))
    return Kernel(f"{name}-{isa}", isa, sources, (SCALAR, *flags), instructions)


GROUPS = (
    Group("vector", must_reach=38, aim=55, kernels=(
        GEMM_F16,
        FIR_F16,
        MEDIAN_F32,
        Kernel("pixels-a64", "a64", ("vector/pixels.c",), (), ("ld2", "ld3", "ld4", "st2", "st3", "st4")),
    )),
    Group("special values", must_reach=12, aim=30, for_each=True, kernels=(
        SOFTMAX_F16.compiled_with("-DCAUSAL", "masked"),
        GEMM_F16.compiled_with("-DNANS", "nan"),
        GEMM_F16.compiled_with("-DGAIN=16384", "overflow"),
        GEMM_F16.compiled_with("-DGAIN=0x1p-17f", "subnormal"),
        GEMM_F16.linked_with("round_toward_zero.c", "rz"),
        FIR_F16.compiled_with("-DNANS", "nan"),
        MEDIAN_F32.compiled_with("-DNANS", "nan"),
    )),
    Group("scalar FP16", must_reach=8, aim=12, kernels=(
        Kernel("biquad-chained-a32", "a32", ("scalar/biquad_f16.c",), (SCALAR, "-ffp-contract=off"),
               (r"vmla\.f16\ss", r"vmls\.f16\ss")),
        Kernel("biquad-fused-a32", "a32", ("scalar/biquad_f16.c",), (SCALAR, "-ffp-contract=fast"),
               (r"vfma\.f16\ss",)),
    )),
    Group("scalar single and double", must_reach=2.5, aim=3.5, kernels=(
        NBODY_F64,
        Kernel("solve-f64-t32", "t32", ("scalar/solve_f64.c",), (SCALAR,), (r"vfms\.f64", r"vdiv\.f64")),
        Kernel("raycast-f32-a64", "a64", ("scalar/raycast_f32.c",), (SCALAR,), (r"fmadd\ss", r"fcmpe?\ss")),
        Kernel("fft-f32-a32", "a32", ("scalar/fft_f32.c",), (SCALAR,), (r"vfma\.f32\ss",)),
    )),
    Group("integer", must_reach=1.7, aim=2.3, kernels=tuple(INTEGER.values())),
    Group("other programs", must_reach=1, aim=1.5, for_each=True, kernels=(
        strings("a64", rounds=160_000),
        strings("t32", rounds=220_000),
        word_strings("a64", rounds=700_000),
        word_strings("t32", rounds=500_000),
        Kernel("soft-float-a64", "a64", ("integer/soft_float.c",), ("-DROUNDS=4000",), ("<__multf3>",)),
        Kernel("soft-float-t32", "t32", ("integer/soft_float.c",), ("-DROUNDS=5000", "-mfpu=fpv5-sp-d16"),
               ("<__aeabi_dmul>",)),
        Kernel("fixed-point-a64", "a64", ("integer/fixed_point.c",), (SCALAR, "-DROUNDS=5000")),
        Kernel("fixed-point-t32", "t32", ("integer/fixed_point.c",), (SCALAR, "-DROUNDS=5000")),
        Kernel("fixed-point-dsp-t32", "t32", ("integer/fixed_point.c", MMU), (SCALAR, "-DROUNDS=6000", "-DDSP"),
               ("smlad", "qadd", "ssat")),
        Kernel("vector-loops-a64", "a64", ("vector/plain_loops.c",), ("-O3",), (r"add\sv", r"eor\sv", r"umax\sv")),
        Kernel("vector-loops-a32", "a32", ("vector/plain_loops.c",), ("-O3",), (r"vadd\.i32", "veor", r"vmax\.u8")),
        Kernel("gemm-f32-a64-scalar-exact", "a64", ("vector/gemm_f32.c",), (SCALAR, "-DEXACT", "-DROUNDS=200"),
               (r"fmadd\ss",)),
        NBODY_F64.compiled_with("-DNANS", "nan"),
        large_code(megabytes=1, rounds=400),
        # QEMU takes about 20 seconds even for these few rounds, so much of what they measure is its translation.
        large_code(megabytes=10, rounds=50),
    )),
    Group("system", must_reach=1, aim=1.5, for_each=True, kernels=(
        system("system-calls", "a64", "system_calls", "svc", "ldtr", "sttr", at_el0=True),
        system("system-calls", "a32", "system_calls", "svc", "ldrt", "strt", at_el0=True),
        system("demand-paging", "a64", "demand_paging", r"dc\szva", at_el0=True),
        system("address-spaces", "a64", "address_spaces"),
        system("invalidate-page", "a64", "invalidate_page", r"tlbi\svaae1is"),
        system("distant-pages", "a64", "distant_pages"),
        system("cache-maintenance", "a64", "cache_maintenance", r"dc\scvac", r"dc\scivac"),
        system("system-registers", "a64", "system_registers", "tpidr_el1", flags=("-DROUNDS=400000",)),
        system("counter", "a64", "system_registers", "cntvct_el0", flags=("-DROUNDS=300000", "-DTIMESTAMPS")),
    )),
    Group("neighbours", must_reach=1, aim=1.5, for_each=True, kernels=(
        SOFTMAX_F16,
        GEMM_F16.compiled_with("-DRELU", "relu"),
        GEMM_F16.linked_with("flush_to_zero.c", "fz16"),
        GEMM_F32,
        GEMM_F32.linked_with("flush_to_zero.c", "fz"),
        Kernel("dot-i8-a64", "a64", ("vector/dot_i8.c",), ("-march=armv8.2-a+fp16+dotprod",), ("sdot",)),
        GEMM_F16.with_mmu(),
        INTEGER["tree-a64"].with_mmu(),
    )),
)

KERNELS = {kernel.name: kernel for group in GROUPS for kernel in group.kernels}
