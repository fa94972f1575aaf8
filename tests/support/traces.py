"""What the tests of traces share: small programs, their traces, and those traces in other dialects."""

import json
import re
from dataclasses import dataclass, field

from harness import assemble, halfstep, qemu

A64_EXIT = "mov x0, #0x18; ldr x1, =exit; hlt #0xf000; .ltorg; .balign 8; exit: .quad 0x20026, 0"
AARCH32_EXIT = "mov r0, #0x18; ldr r1, =0x20026; svc {}; .ltorg"

# Every register is written before it is read, so that a trace with no initial state leaves nothing UNKNOWN.
A64_BODY = """
    mov x0, #0x300000; msr cpacr_el1, x0; isb
    mov x0, #0x40100000; mov sp, x0; mov x2, #4; mov x3, #77; cmp x2, x3
    fmov v1.8h, #1.25; fmov v2.8h, #0.328125; movi v0.16b, #0x31
again: fmla v0.8h, v1.8h, v2.8h; madd x3, x3, x3, x2; stp x2, x3, [sp, #-16]!; strb w3, [sp, #1]
    str q0, [x0, #32]; ldp x4, x5, [sp]; ldr q3, [x0, #32]; subs x2, x2, #1; b.ne again
done: """
AARCH32_BODY = """
    mov r0, #0xf00000; mcr p15, 0, r0, c1, c0, 2; isb; mov r0, #0x40000000; vmsr fpexc, r0
    add r0, r0, #0x100000; mov sp, r0; mov r2, #4; mov r3, #77; cmp r2, r3
    vmov.i16 q1, #0x3d00; vmov.i16 q2, #0x3500; vmov.i8 q0, #0x31
again: vfma.f16 q0, q1, q2; mla r3, r3, r3, r2; push {r2, r3}; strb r3, [sp, #1]
    vst1.16 {q0}, [r0]; ldrd r4, r5, [sp]; vld1.16 {q3}, [r0]; subs r2, r2, #1; it eq; addeq r5, r5, #3; bne again
done: """


def program(isa, folder, body=None, name="guest"):
    body = body or (A64_BODY if isa == "a64" else AARCH32_BODY)
    ending = A64_EXIT if isa == "a64" else AARCH32_EXIT.format("0x123456" if isa == "a32" else "0xab")
    return assemble(isa, folder, f"{body}\n{ending}", name=name)


def record(elf, *options):
    result = halfstep("run", "--trace", "-", *options, elf)
    assert result.returncode == 0, result.stderr
    return result.stdout


def record_on_qemu(elf, items="in_asm,cpu,fpu,nochain", singlestep=True, options=()):
    log = elf.with_suffix(".log")
    assert qemu(elf, *["-singlestep"] * singlestep, "-d", items, "-D", log, *options).returncode == 0
    return log


def check(text, *options):
    """What `halfstep check --json` makes of a text, with the exit status and standard error added."""
    result = halfstep("check", "--json", "-", *options, input=text if isinstance(text, bytes) else text.encode(),
                      text=False)
    return {**json.loads(result.stdout), "status": result.returncode, "stderr": result.stderr.decode()}


def first_difference(report):
    assert report["status"] == 1, report
    return report["divergences"][0]["differences"][0]


@dataclass
class Step:
    kind: str
    address: str
    opcode: str
    state: str
    mode: str
    text: str
    accesses: list = field(default_factory=list)  # (R or W, address, value)
    registers: list = field(default_factory=list)  # (name, value)
    exception: str = ""


def parse(trace):
    """The initial registers and the steps of a trace that halfstep wrote."""
    initial, steps = [], []
    for line in trace.splitlines():
        if match := re.match(r"\d+ clk (I[TS]) \(\d+\) (\w+) (\w+) (\w) (\w+) : (.*)", line):
            steps.append(Step(*match.groups()))
        elif match := re.match(r"\d+ clk M([RW])\d (\w+):\w+ (\w+)", line):
            steps[-1].accesses.append((match[1], int(match[2], 16), match[3]))
        elif match := re.match(r"\d+ clk E .* CoreEvent_(\w+)", line):
            steps[-1].exception = match[1]
        elif match := re.match(r"\d+ clk R (\w+) (\w+)", line):
            (steps[-1].registers if steps else initial).append(match.groups())
    return initial, steps


@dataclass
class Line:
    """`what` says which sort of value the digits in `span` are, if any."""
    text: str
    what: str = ""
    span: range = range(0)


def marked(before, value, what, after=""):
    return Line(before + value + after, what, range(len(before), len(before) + len(value)))


def register_line(prefix, name, value, shown_name=None):
    if name == "cpsr":
        return marked(f"{prefix}R {shown_name or name} ", value[0], "flag", value[1:])
    what = "register" if re.match(r"[Xr]\d|SP", name) else "lane" if re.match(r"[qds]\d", name) else ""
    return marked(f"{prefix}R {shown_name or name} ", value, what)


def access_line(before, direction, value):
    return marked(before, value, "store" if direction == "W" else "")


def as_halfstep(trace):
    lines, started = [], False
    for text in trace.splitlines():
        if match := re.match(r"(\d+ clk I[TS] \(\d+\) )(\w+)(.*)", text):
            lines.append(marked(match[1], match[2], "pc", match[3]))
            started = True
        elif started and (match := re.match(r"(\d+ clk )R (\w+) (\w+)", text)):
            lines.append(register_line(*match.groups()))
        elif match := re.match(r"(\d+ clk M([RW])\d \S+ )(\w+)", text):
            lines.append(access_line(*match.groups()))
        else:
            lines.append(Line(text))
    return lines


def as_fast_models(trace):
    return [Line("0 clk SIGNAL: SIGNAL=Reset STATE=N"), *as_halfstep(trace)[1:]]


def diagrams(step):
    for direction in "RW":
        rows = {}
        for _, address, value in (access for access in step.accesses if access[0] == direction):
            for at, byte in enumerate(re.findall("..", value)[::-1], address):
                rows.setdefault(at & ~15, [".."] * 16)[15 - at % 16] = byte
        for number, (base, row) in enumerate(rows.items()):
            kind = "  " if number else "LD" if direction == "R" else "ST"
            drawing = " ".join("".join(row[i:i + 4]) for i in range(0, 16, 4))
            digits = re.search(r"\w+", drawing)
            yield marked(f"{'':20}{kind} {base:08x}  {drawing[:digits.start()]}", digits[0],
                         "store" if direction == "W" else "", f"{drawing[digits.end():]}  NS:{base:010x}  NM ISH")


def as_es(trace):
    lines, steps = [Line("Tarmac Text Rev 3t"), Line("  0 tic ES  EXC Reset")], parse(trace)[1]
    for time, step in enumerate(steps):
        failed = "CCFAIL" if step.kind == "IS" and step.state != "O" else ""
        lines.append(marked(f"{time:9} tic ES  (", step.address, "pc",
                            f":{step.opcode}) {step.state} {step.mode.lower()}: {failed:6} {step.text.upper()}"))
        lines += diagrams(step)
        lines += [Line(f"{'':20}EXC [0x200] Synchronous")] if step.exception else []
        lines += [register_line(" " * 20, name, value, name.upper().replace("R13", "SP"))
                  for name, value in step.registers]
    return lines


def as_gem5(trace):
    lines = []
    for number, step in enumerate(parse(trace)[1], 1):
        prefix = f"{250 * number} clk cpu0 "
        lines.append(marked(f"{prefix}IT ({number}) ", step.address, "pc",
                            f" {step.opcode} {step.state} {step.mode} :   {step.text.upper()}"))
        if step.text.startswith("ldp"):
            lines.append(Line(f"{prefix}MW16 {step.accesses[0][1]:08x} {step.accesses[1][2]:0>32}"))
        else:
            lines += [access_line(f"{prefix}M{way}{len(value) // 2} {address:08x}:{address:012x} ", way, value)
                      for way, address, value in step.accesses]
        lines += [register_line(prefix, name, value, name.replace("q", "Z"))
                  for name, value in step.registers if not name.startswith(("SP", "FPSR", "CPACR"))]
    return lines


def without_bank(name):
    return re.sub(r"^(r\d+|SP)_.*", r"\1", name)


def as_rtl(trace):
    lines = []
    for number, step in enumerate(parse(trace)[1]):
        prefix, serial = f"{10 * number:8}ns ", f"({step.address}:{number:08x})"
        lines.append(marked(f"{prefix}{step.kind} {serial} ", step.address, "pc",
                            f" {step.opcode} {step.state} :    {step.text.upper()}"))
        lines += [access_line(f"{prefix}MN{way}{len(value) // 2}____ {serial} {address:08x} ", way, value)
                  for way, address, value in step.accesses]
        lines += [register_line(prefix, name, value, without_bank(name))
                  for name, value in step.registers]
    return lines


def visible_registers(values):
    """Of all the registers, by the names in halfstep's trace, those that a debugger would see."""
    bank = {"3": "svc", "7": "abt"}.get(values["cpsr"][-1], "usr")
    banked = {name: values.get(f"{name}_{bank}", "0" * 8) for name in ("r13", "r14") if "r0" in values}
    return {**{name: value for name, value in values.items() if name[:4] not in ("r13_", "r14_")}, **banked}


def as_execlog(trace):
    """As QEMU's plugin writes it for a system, with reg=*: only changes, and a T32 opcode as it lies in memory."""
    initial, steps = parse(trace)
    lines, values = [], {name: value for name, value in initial if not re.match("(?!FP)[A-Z]{2}", name)}
    for step in steps:
        opcode = step.opcode if step.state != "T" else f"{step.opcode[4:] or 'ea43'}{step.opcode[:4]}"
        fields = ["0", f"0x{int(step.address, 16):x}", f"0x{int(opcode, 16):x}", f'"{step.text}"']
        for way, address, _ in step.accesses:
            fields += ["load" if way == "R" else "store", f"0x{address:08x}", "RAM"]
        before = visible_registers(values)
        values.update(step.registers if step is not steps[-1] else [])
        fields += [f"{re.sub('^q', 'v', without_bank(name).lower())} -> 0x{value}"
                   for name, value in visible_registers(values).items() if before.get(name) != value]
        lines.append(Line(", ".join(fields)))
    return lines


DIALECTS = {"halfstep": as_halfstep, "Fast Models": as_fast_models, "ES": as_es, "gem5": as_gem5, "RTL": as_rtl}


def text_of(lines):
    return "".join(f"{line.text}\n" for line in lines)


def flip(text, column, bit=4):
    return f"{text[:column]}{int(text[column], 16) ^ bit:x}{text[column + 1:]}"
