"""Traces of a few A64 instructions, written out in the tests."""

MOV_X1_DEVICE, MOV_X1_RAM, MOV_X0_5, ADD_X0_1 = "d2a12001", "d2a00201", "d28000a0", "91000400"
LDR_W0, STR_W0, NOP = "b9400020", "b9000020", "d503201f"
SET_UP = f"{MOV_X1_RAM}; R X1 100000", f"{MOV_X0_5}; R X0 5"
STORED = *SET_UP, f"{STR_W0}; MW4 00100000 00000005"
EXIT = "52800300; R X0 18", "d45e0000"


def a64(*steps):
    """A Fast Models trace. A step is "OPCODE; EFFECT; ...", and "@ADDRESS OPCODE" if it does not follow on."""
    lines, address = ["0 clk R cpsr 000003c5"], 0x8000
    for number, step in enumerate(steps, 1):
        opcode, *effects = step.split("; ")
        if opcode.startswith("@"):
            place, opcode = opcode[1:].split()
            address = int(place, 16)
        lines += [f"{number} clk IT ({number}) {address:08x} {opcode} O EL1h_n : x",
                  *(f"{number} clk {effect}" for effect in effects)]
        address += 4
    return "\n".join(lines) + "\n"
