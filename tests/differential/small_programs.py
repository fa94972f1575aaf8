"""Programs of a few instructions, whose exit status is what they leave in r0."""

from harness import assemble

EXIT_WITH_R0 = {
    "a64": "ldr x1, =0x20026; stp x1, x0, [sp, #-16]!; mov x1, sp; mov x0, #0x18; hlt #0xf000",
    "a32": "mov r1, r0; ldr r0, =0x20026; push {r0, r1}; mov r1, sp; mov r0, #0x20; svc #0x123456",
    "t32": "mov r1, r0; ldr r0, =0x20026; push {r0, r1}; mov r1, sp; mov r0, #0x20; svc #0xab",
}


def small_program(isa, folder, text):
    return assemble(isa, folder, f"{text}; {EXIT_WITH_R0[isa]}")
