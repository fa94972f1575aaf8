"""What takes more than one AArch32 instruction to show: IT blocks, interworking, the PC, and precise aborts.

Each case is a few instructions and the registers that they must leave. It runs several times, so that it is also
tried in linked blocks, and once more under a trace, which takes the slow path of every operation.
"""

import pytest

from harness import assemble, halfstep, qemu

# Returns to the instruction after a 32-bit one that aborted, leaving DFAR in r8 and DFSR's status in r9.
FRAME = """
    .arm
    .balign 32
vectors:
    .rept 4
    b unexpected
    .endr
    mrc p15, 0, r8, c6, c0, 0
    mrc p15, 0, r9, c5, c0, 0
    and r9, r9, #0xf
    subs pc, lr, #4
unexpected:
    mov r12, #99
finish:
    ldr r1, =status
    str r12, [r1, #4]
    mov r0, #0x20
    svc 0x123456
    .ltorg
    .data
status: .word 0x20026, 0
    .balign 8
words: .word 10, 11, 12, 13
scratch: .space 64
stack:
"""
END_OF_RAM = 0x50000000
ALIGNMENT_FAULT, EXTERNAL_ABORT = 1, 8

T32 = {
    "then_and_else": (
        "movs r0, #0; movs r1, #0; movs r2, #0; movs r3, #0;"
        "itete eq; moveq r0, #1; movne r1, #1; addeq.w r2, r2, #300; addne r3, #1", dict(r0=1, r1=0, r2=300, r3=0)),
    "narrow_forms_keep_the_flags_in_it": (
        "movs r0, #1; cmp r0, r0; itttt eq; addeq r0, #1; lsleq r0, r0, #1; muleq r0, r0; negeq r0, r0;"
        "mrs r1, apsr; lsrs r1, #28", dict(r0=-16, r1=0b0110)),
    "a_comparison_changes_the_rest_of_its_block": (
        "movs r0, #0; movs r1, #0; itte eq; cmpeq r0, #1; moveq r0, #5; movne r1, #7", dict(r0=0, r1=7)),
    "a_skipped_comparison_keeps_the_earlier_flags": (
        "movs r0, #0; subs r1, r0, #1; it eq; cmpeq r0, r0; mrs r2, apsr; lsrs r2, #28", dict(r2=0b1000)),
    "carry_survives_instructions_that_set_only_n_and_z": (
        "movs r0, #3; lsrs r0, r0, #1; movs r1, #0; muls r0, r0; ands r0, r0; adcs r1, r1", dict(r1=1)),
    "conditional_moves_both_ways": (
        "movs r0, #1; movs r1, #2; movs r2, #3; movs r3, #4; cmp r0, r1;"
        "itete lt; movlt r0, r3; movge r1, r3; mvnlt r2, #0; eorge r3, r3, r3", dict(r0=4, r1=2, r2=-1, r3=4)),
    "a_skipped_load_does_not_fault": (
        "movs r0, #0; mvn r1, #3; it ne; ldrne r0, [r1], #4", dict(r0=0, r1=-4)),
    "a_branch_ends_its_block": (
        "movs r0, #0; it eq; beq 1f; movs r0, #9; 1: adds r0, #1; it eq; bleq unexpected; adds r0, #1", dict(r0=2)),
    "a_conditional_return": (
        "movs r0, #0; bl 1f; bl 1f; b 2f;"
        "1: push {r4, lr}; cmp r0, #0; itt eq; moveq r0, #1; popeq {r4, pc}; adds r0, #4; pop {r4, pc}; 2:",
        dict(r0=5)),
    "a_block_and_an_instruction_that_cross_pages": (
        "movs r0, #0; b 1f; .balign 4096; .space 4090; 1: ittet eq; addeq r0, #1; addeq.w r0, r0, #2;"
        "addne r0, #4; addeq r0, #8", dict(r0=11)),
    # The handler skips the load without advancing the state, so each condition passes to the next instruction.
    "an_abort_saves_its_own_it_state": (
        "movs r0, #2; movs r1, #0; movs r2, #0; ite eq; ldrdeq r1, r2, [r0]; addne r1, #1; adds r2, #1",
        dict(r1=1, r2=0, r9=ALIGNMENT_FAULT)),
    "literals_use_the_aligned_pc": (
        "b 2f; .balign 4; 1: .word 5, 6; 2: nop; ldr.w r0, 1b; ldrd r1, r2, 1b; adr.w r3, 1b; ldr.n r4, 3f; nop;"
        "adr.n r5, 3f; b 4f; .balign 4; 3: .word 7; 4:", dict(r0=5, r1=5, r2=6, r3="1b", r4=7, r5="3b")),
    "registers_read_the_unaligned_pc": (
        ".balign 4; movs r1, #0; 1: mov r0, pc; nop; 2: add r1, pc", dict(r0="1b + 4", r1="2b + 4")),
    "mov_and_add_to_the_pc_stay_in_t32": (
        "ldr r0, =1f; bic r0, #1; mov pc, r0; udf 0; 1: movs r0, #2; add pc, r0; udf 0; udf 0; movs r0, #3",
        dict(r0=3)),
    "table_branches": (
        "movs r0, #1; tbb [pc, r0]; 1: .byte 0, (2f - 1b) / 2; udf 0; 2: ldr r1, =5f; tbh [r1, r0, lsl #1];"
        "3: udf 0; .space 600; 4: movs r0, #4; .data; 5: .hword 0, (4b - 3b) / 2; .text", dict(r0=4)),
    "compare_and_branch_leaves_the_flags": (
        "movs r0, #0; movs r1, #1; cbnz r0, 1f; cbz r0, 2f; 1: udf 0; 2: ite ne; movne r0, #1; moveq r0, #2",
        dict(r0=1)),
    "calls_to_a32_from_an_unaligned_pc": (
        ".balign 4; nop; blx 3f; 1: mov r1, r0; ldr r2, =3f; blx r2; 2: b 4f; .arm; .balign 4; 3: mov r0, lr; bx lr;"
        ".thumb; 4:", dict(r1="1b + 1", r0="2b + 1")),
    "bx_pc_enters_a32": (
        ".balign 4; bx pc; nop; .arm; 1: mov r0, pc; blx 2f; .thumb; 2:", dict(r0="1b + 8")),
    "loads_of_the_pc_interwork": (
        "ldr r0, =1f; push {r0}; pop {pc}; .arm; .balign 4; 1: mov r1, pc; blx 2f; .thumb; 2: ldr r0, =3f; push {r0};"
        "ldr pc, [sp], #4; .arm; .balign 4; 3: mov r2, pc; blx 4f; .thumb; 4: mov r3, sp",
        dict(r1="1b + 8", r2="3b + 8", r3="stack")),
    "ldm_writes_back_unless_it_loads_the_base": (
        "ldr r0, =words; ldm r0!, {r1, r2}; mov r3, r0; ldm r3, {r3, r4}", dict(r0="words + 8", r2=11, r3=12, r4=13)),
}

A32 = {
    "operands_read_the_pc_plus_eight": (
        "1: mov r0, pc; adr r2, 1b; mov r3, #0; 4: ldr r3, [pc, r3]; b 5f; .word 77; 5:",
        dict(r0="1b + 8", r2="1b", r3=77)),
    "stores_of_the_pc": (
        "ldr r4, =scratch; 1: str pc, [r4]; 2: stmib r4, {r0, pc}; ldm r4, {r0, r1, r2}",
        dict(r0="1b + 8", r2="2b + 8")),
    "arithmetic_on_the_pc_interworks": (
        "add pc, pc, #1; udf 0; .thumb; 1: mov r0, pc; blx 2f; .arm; .balign 4; 2:", dict(r0="1b + 4")),
    "a_jump_table": (
        "mov r0, #1; cmp r0, #2; addls pc, pc, r0, lsl #2; udf 0; udf 0; cmp r0, #0;"
        "ldrls pc, [pc, r0, lsl #2]; mov r0, #6",
        dict(r0=6)),
    "blx_reaches_either_halfword": (
        "blx 2f; 1: b 3f; .thumb; udf 0; 2: mov r0, lr; bx lr; .arm; .balign 4; 3:", dict(r0="1b")),
    "blx_lr_branches_before_it_links": ("adr lr, 2f; blx lr; 1: udf 0; 2: mov r0, lr", dict(r0="1b")),
    "movs_pc_takes_its_flags_from_the_spsr": (
        "mrs r0, cpsr; orr r0, r0, #0xf0000000; msr spsr_fsxc, r0; adr r1, 1f; movs pc, r1; udf 0;"
        "1: mrs r0, apsr; lsr r0, #28", dict(r0=15)),
    "each_addressing_mode_of_ldm": (
        "ldr r0, =words; ldmib r0!, {r1, r2}; ldmda r0!, {r3}; ldmdb r0, {r4}; ldmia r0!, {r5, r6}",
        dict(r0="words + 12", r1=11, r2=12, r3=12, r4=10, r5=11, r6=12)),
}

BOTH = {
    "an_aborted_ldm_changes_nothing": (
        f"ldr r0, ={END_OF_RAM - 8}; mov r1, #1; mov r2, #2; mov r3, #3; ldm.w r0!, {{r1, r2, r3}}",
        dict(r0=END_OF_RAM - 8, r1=1, r2=2, r3=3, r8=END_OF_RAM, r9=EXTERNAL_ABORT)),
    "an_aborted_stm_keeps_its_base": (
        f"ldr r0, ={END_OF_RAM - 4}; stm.w r0!, {{r1, r2}}", dict(r0=END_OF_RAM - 4, r9=EXTERNAL_ABORT)),
    "an_aborted_ldrd_keeps_its_base": (
        f"ldr r0, ={END_OF_RAM - 4}; ldrd r0, r1, [r0]", dict(r0=END_OF_RAM - 4, r9=EXTERNAL_ABORT)),
    "ldm_needs_alignment": (
        "ldr r0, =words + 2; mov r1, #1; ldm.w r0!, {r1, r2}", dict(r0="words + 2", r1=1, r9=ALIGNMENT_FAULT)),
    "q_is_sticky": (
        "mov r0, #0; msr apsr_nzcvq, r0; mvn r1, #0x80000000; qadd r2, r1, r1; qadd r3, r0, r0; mrs r0, apsr;"
        "ubfx r0, r0, #27, #1", dict(r0=1, r2=0x7fffffff)),
    "preloads_never_fault": ("mov r9, #0; mvn r0, #0; pld [r0]; pldw [r0, #-4]; pli [r0, r0]", dict(r9=0)),
}

CASES = [pytest.param(isa, code, expected, id=f"{isa}-{name}")
         for isa, cases in (("t32", T32 | BOTH), ("a32", A32 | BOTH)) for name, (code, expected) in cases.items()]


def program(isa, code, expected):
    """It exits with 0, or with 1 plus the number of the first register that is wrong."""
    checks = "".join(f"mov r12, #{int(name[1:]) + 1}; ldr r10, ={value}; cmp {name}, r10; bne 9f;"
                     for name, value in expected.items())
    return (f"ldr r0, =vectors; mcr p15, 0, r0, c12, c0, 0; ldr sp, =stack; mov r11, #4; b again; .ltorg\n"
            f"again: {code if isa == 't32' else code.replace('.w ', ' ')}\n"
            f"{checks} subs r11, #1; bne again; mov r12, #0; 9: ldr pc, =finish; .ltorg\n{FRAME}")


@pytest.mark.parametrize("isa, code, expected", CASES)
def test_sequence(tmp_path, isa, code, expected):
    guest = assemble(isa, tmp_path, program(isa, code, expected))
    for options in ([], ["--trace", tmp_path / "trace"]):
        result = halfstep("run", "--max-insns", 10000, *options, guest)
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("isa, code, expected", [case for case in CASES if "aborted" not in case.id])
def test_qemu_agrees(tmp_path, isa, code, expected):
    assert qemu(assemble(isa, tmp_path, program(isa, code, expected))).returncode == 0
