"""What is kept out of the comparison with QEMU, and what covers it instead."""

import re

# By the start of an instruction's text: those that need privilege, take an exception or wait.
ELSEWHERE = {
    r"(svc|hvc|smc|brk|bkpt|hlt|udf|trap|__brkdiv0|dcps\d|drps)": "tests/e2e/system/test_system.py",
    r"(eret|rfe|srs|cps|setend|wfi|wfe)": "tests/e2e/system/test_system.py",
    r"(sys|at|dc|ic|tlbi) ": "tests/e2e/system/test_system.py",
    r"(mcrr?|mrr?c)": "tests/e2e/system/test_system.py",
    r"(ad[cd]|and|asr|bic|eor|ls[lr]|mov|mvn|orr|ror|rrx|rs[bc]|sbc|sub)s(..)? pc,": "tests/e2e/system/test_system.py",
    r"(ldm|stm).*\^": "tests/e2e/system/test_system.py",
    r"v?(mrs|msr)(?!.*\b(NZCV|FPCR|FPSR|[aA][pP][sS][rR]\w*(, [r#l]|$)|fpscr))": "tests/e2e/system/test_system.py",
    r"(setpan|sysl|ldc|stc)": "tests/differential/test_exclusions.py",
}

# Words that random drawing would hardly ever find among all the system registers. Rt is the low five bits.
A64_STATUS_MOVES = [base | read << 21 for base in (0xd51b4200, 0xd51b4400, 0xd51b4420) for read in (0, 1)]

# (instruction set, mask, value): unallocated words that QEMU 7.2 executes, or dies on.
MISDECODED = [
    ("a64", 0x8f7e0c00, 0x0e780800),  # gaps among the FP16 two-register instructions
    ("a64", 0x8f7e0c00, 0x0e700800),  # and among the FP16 reductions
    ("a64", 0xbff8fc00, 0x2f00fc00),  # FMOV of an FP16 immediate with op set
    ("a32", 0x0fb000f0, 0x01000090),  # SWP, which ARMv8 removed
]

# By text: allocated instructions that QEMU 7.2 gets wrong. test_exclusions.py has the right results.
MISCOMPUTED = [
    r"fcvtzs h\d+, h\d+, #",
]

# By text and by the description of the difference: mistakes that QEMU 7.2 makes only on some operands.
MISTAKES = [
    (r"v(ld|st)[1-4].*:256", r"should not; alignment fault.*[0-9a-f]0, which is not a multiple of 32"),
    # A positive denormal that is flushed to zero was not converted exactly, so Z is clear.
    (r"fjcvtzs", r": pstate is 0, not 40000000; given .* fpcr=0[1357]"),
    (r"vjcvt", r": fpsr is (\w*[89]\w), not 40*\1; given .* fpcr=0[1357]"),
    (r"ldapr", r"should not; alignment fault"),
    (r"stl?xrb", r"should fault.*=f{16}"),  # it marks a clear monitor with the address -1
]


def is_tested_elsewhere(text):
    return any(re.match(pattern, text) for pattern in ELSEWHERE)


def is_qemu_bug(isa, word, text):
    if text is None:
        return any(isa in isas and word & mask == value for isas, mask, value in MISDECODED)
    return any(re.match(pattern, text) for pattern in MISCOMPUTED)


def is_qemu_mistake(text, detail):
    return any(re.match(start, text) and re.search(pattern, detail) for start, pattern in MISTAKES)
