"""What each model of processor has: its execution states, and its own registers."""

import os

import pytest

from harness import HALFSTEP, assemble, compile_c, halfstep, must_run, qemu

EVERY_LEVEL = "virt,secure=on,virtualization=on"
PRINTS_REGISTERS = r"""
    #include <stdio.h>
    #define READ(name) ({ long value; asm volatile("mrs %0, " name : "=r"(value)); value; })
    int main(void) {
        asm volatile("msr scr_el3, %0; isb" : : "r"(0x31l));
        printf("SCR %lx, levels %lx, AArch32 modes %lx, debug %lx", READ("scr_el3"),
               READ("id_aa64pfr0_el1") & 0xffff, READ("id_pfr1_el1") & 0xf0ff, READ("id_aa64dfr0_el1") & 0xffffffff);
        return 0;
    }"""


@pytest.mark.parametrize("cpu", ["cortex-a53", "cortex-a76"])
def test_a_named_core_has_the_execution_states_of_qemus(cpu, tmp_path):
    program, log = compile_c("a64", tmp_path, PRINTS_REGISTERS), tmp_path / "log"
    expected = qemu(program, "-singlestep", "-d", "in_asm,cpu,fpu,nochain", "-D", log,
                    env={**os.environ, "QEMU_MACHINE": EVERY_LEVEL, "QEMU_CPU": cpu}).stdout
    assert "SCR" in expected and halfstep("run", "--cpu", cpu, "--reset", "el3", program).stdout == expected
    must_run(HALFSTEP, "check", "--cpu", cpu, log, program)


@pytest.mark.parametrize("cpu, address", [("cortex-a55", 0x10), ("cortex-a76", 0x80000010)])
def test_hcr_rw_reads_as_one_where_el1_cannot_be_aarch32(cpu, address, tmp_path):
    """QEMU 7.2 lets it be cleared."""
    program = assemble("a64", tmp_path, "mov x0, #0x10; msr hcr_el2, x0; mrs x0, hcr_el2; br x0")
    assert f"fetch from {address:#x}," in halfstep("run", "--cpu", cpu, "--reset", "el2", program).stderr


@pytest.mark.parametrize("reset", ["warm", "el2", "el3"])
def test_a_core_without_aarch32_at_el1_still_runs_aarch32_programs(reset, tmp_path):
    program = assemble("a32", tmp_path, "mov r0, #0x18; ldr r1, =0x20026; svc #0x123456")
    assert halfstep("run", "--cpu", "cortex-a76", "--reset", reset, program).returncode == 0


# What Trusted Firmware's handlers for each core read at reset and before powering down.
@pytest.mark.parametrize("cpu, registers", [
    ("cortex-a53", "s3_1_c15_c2_0 s3_1_c15_c2_1 s3_1_c15_c2_2 s3_1_c15_c2_3 s3_1_c15_c0_0 s3_1_c11_c0_3"),
    ("cortex-a55", "s3_0_c15_c0_0 s3_0_c15_c1_0 s3_0_c15_c1_4 s3_0_c15_c2_7 s3_6_c15_c8_0 s3_6_c15_c8_3"),
    ("cortex-a55", "s3_0_c15_c3_0 s3_0_c15_c3_1 s3_0_c15_c3_2 s3_0_c15_c3_3 s3_0_c15_c3_5 s3_0_c15_c3_6"),
    ("cortex-a76", "s3_0_c15_c1_0 s3_0_c15_c1_1 s3_0_c15_c1_2 s3_6_c15_c8_1 s3_6_c15_c8_2 s3_0_c15_c3_1"),
])
def test_firmware_finds_the_registers_of_its_core(cpu, registers, tmp_path):
    program = assemble("a64", tmp_path, "".join(f"mrs x0, {name}; " for name in registers.split()) + "brk #1")
    for model in cpu, "max":
        assert "BRK #0x1" in halfstep("run", "--cpu", model, "--reset", "el3", program).stderr


@pytest.mark.parametrize("isa, instruction, message", [
    ("a64", "mrs x0, s3_5_c9_c7_3", "S3_5_C9_C7_3 is an unknown system register"),
    ("a64", "sys #1, c2, c3, #4", "is an unknown system register or operation"),
    ("a32", "mcr p15, 3, r0, c9, c7, 3", "p15, 3, c9, c7, 3 is an unknown system register"),
])
def test_eval_refuses_a_register_that_does_not_exist(isa, instruction, message):
    result = halfstep("eval", "--isa", isa, instruction)
    assert result.returncode == 126 and message in result.stdout


@pytest.mark.parametrize("isa, text, status, expected", [
    ("a64", "adr x0, 1f; msr vbar_el1, x0; msr daifclr, #4; b .; .balign 2048; 1: .skip 0x380; nop", "isr_el1",
     {"pc": "0x40000b80", "esr_el1": "0xbe000000", "isr_el1": "0x0"}),
    ("a32", "adr r0, 1f; mcr p15, 0, r0, c12, c0, 0; cpsie a; b .; .balign 32; 1: .skip 0x10; nop", "isr",
     {"pc": "0x40000030", "dfsr": "0x406", "lr": "0x40000014"}),
    ("a64", "esb; msr daifclr, #4; nop; nop; nop", "isr_el1", {"pc": "0x40000010", "disr_el1": "0x80000000"}),
])
def test_an_serror_from_the_debugger_waits_to_be_unmasked(isa, text, status, expected, tmp_path):
    commands = [f"set {status} = 0x100", "stepi 4", *(f"print/x ${name}" for name in expected)]
    options = [word for command in commands for word in ("-ex", command)]
    output = halfstep("debug", "--batch", *options, assemble(isa, tmp_path, text)).stdout
    assert [line.split()[2] for line in output.splitlines() if line.startswith("$")] == list(expected.values())
