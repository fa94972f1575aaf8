"""One fault is injected into a trace that passes, and must be found at its line."""

import random
import re

import pytest

from harness import ISAS
from traces import DIALECTS, Line, check, first_difference, flip, program, record, record_on_qemu, text_of

TARMAC_CASES = [("halfstep", "a64"), ("halfstep", "t32"), ("Fast Models", "a64"), ("Fast Models", "a32"),
                ("ES", "a64"), ("ES", "t32"), ("gem5", "a64"), ("RTL", "a32")]
KINDS = {"register": "register", "lane": "register", "flag": "register", "store": "store", "pc": "pc"}
FAULTS_EACH = 2


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return {isa: program(isa, tmp_path_factory.mktemp(isa)) for isa in ISAS}


def in_loop(lines, what):
    """Where there is such a value, from the first multiply-add to the last."""
    loop = [i for i, line in enumerate(lines) if re.search("fmla|vfma", line.text, re.IGNORECASE)]
    return [i for i in range(loop[0], loop[-1]) if lines[i].what == what]


@pytest.mark.parametrize("dialect, isa", TARMAC_CASES)
def test_a_changed_value_in_tarmac(programs, dialect, isa):
    lines = DIALECTS[dialect](record(programs[isa]))
    clean = check(text_of(lines))
    assert (clean["status"], clean["format"]) == (0, f"Tarmac, {dialect}")
    chance = random.Random(f"{dialect} {isa}")
    for what, kind in KINDS.items():
        for i in chance.sample(in_loop(lines, what), FAULTS_EACH):
            changed = Line(flip(lines[i].text, chance.choice(lines[i].span)))
            found = first_difference(check(text_of([*lines[:i], changed, *lines[i + 1:]])))
            assert (found["line"], found["kind"]) == (i + 1, kind), (what, changed.text, found)
            assert found["text"] == " ".join(changed.text.split())


@pytest.mark.parametrize("dialect, isa", TARMAC_CASES)
def test_a_dropped_write_in_tarmac(programs, dialect, isa):
    lines = DIALECTS[dialect](record(programs[isa]))
    chance = random.Random(f"{dialect} {isa}")
    for what in "register", "lane", "store":
        for i in chance.sample(in_loop(lines, what), FAULTS_EACH):
            instruction = max(j for j in range(i) if lines[j].what == "pc")
            found = first_difference(check(text_of(lines[:i] + lines[i + 1:])))
            assert (found["line"], found["expected"]) == (instruction + 1, None), (lines[i].text, found)


@pytest.mark.parametrize("isa", ISAS)
def test_a_change_in_a_qemu_log(programs, isa):
    elf = programs[isa]
    text = record_on_qemu(elf).read_text()
    assert check(text, elf)["status"] == 0
    chance = random.Random(isa)
    dump, register, lane, flag, reloaded = (
        (" PC=", "X03=", "Q00=", "PSTATE=", "X05=") if isa == "a64" else ("R15=", "R03=", "d01=", "PSR=", "R05="))

    def places(name):
        return [match.end() for match in re.finditer(name, text)][-20:-4]

    def expect(changed, at, kind):
        found = first_difference(check(changed, elf))
        assert (found["line"], found["kind"]) == (text.count("\n", 0, at) + 1, kind), found

    for name, digit, kind in (register, 6, "register"), (lane, 3, "register"), (flag, 0, "register"), (dump, 5, "pc"):
        for at in chance.sample(places(name), FAULTS_EACH):
            expect(flip(text, at + digit), at, kind)
    # The log has no stores, so a wrong byte shows when it is loaded again; a dropped write keeps the old value.
    width = 16 if isa == "a64" else 8
    for name, spoil in (reloaded, lambda old, new: flip(new, width - 1)), (register, lambda old, new: old):
        before, at = next((a, b) for a, b in zip(places(name), places(name)[1:])
                          if text[a:a + width] != text[b:b + width])
        expect(text[:at] + spoil(text[before:before + width], text[at:at + width]) + text[at + width:], at,
               "register")


VECTORS = [
    "a64 ab020020 x1=ffffffffffffffff x2=1 -> x0=0 nzcv=60000000",
    "a64 4e421420 v1=3c004000 v2=3c003c00 -> v0=40004200 fpsr=0",
    "a32 e0910002 r1=7fffffff r2=1 -> r0=80000000 apsr=90000000",
    "t32 1888 r1=2 r2=3 -> r0=5 apsr=0",
    "t32 ef110d02 d1=3c004000 d2=3c003c00 -> d0=40004200 fpscr=0",
]


@pytest.mark.parametrize("number", range(len(VECTORS)))
def test_a_change_in_test_vectors(number):
    assert check("\n".join(VECTORS))["compared"]["instructions"] == len(VECTORS)
    case = VECTORS[number]
    for output in re.finditer(r"(\w+)=(\w+)", case[case.index("->"):]):
        is_flags = output[1] in ("nzcv", "apsr")
        value = int(output[2], 16) ^ (1 << 28 if is_flags else 0x10)
        inputs, outputs = case.split("->")
        changed = f"{inputs}->{outputs.replace(output[0], f'{output[1]}={value:x}')}"
        found = first_difference(check("\n".join([*VECTORS[:number], changed, *VECTORS[number + 1:]])))
        assert found["line"] == number + 1
        assert int(found["expected"], 16) ^ int(found["actual"], 16) == value ^ int(output[2], 16)
