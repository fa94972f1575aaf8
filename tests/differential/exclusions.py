"""What is kept out of the comparison with QEMU, and what covers it instead."""

import re

# By the start of an instruction's text: those that need privilege, take an exception or wait.
ELSEWHERE = {
    r"(svc|hvc|smc|brk|bkpt|hlt|udf|trap|__brkdiv0|dcps\d|drps)": "tests/e2e/test_cases.py",
    r"(eret|rfe|srs|cps|setend|setpan|wfi|wfe)": "tests/e2e/test_cases.py",
    r"(sysl?|at|dc|ic|tlbi) ": "tests/e2e/test_cases.py",
    r"(mcrr?|mrr?c|ldc|stc)": "tests/e2e/test_cases.py",
    r"(ldm|stm).*\^": "tests/e2e/test_cases.py",
    r"v?(mrs|msr)(?!.*\b(NZCV|FPCR|FPSR|[aA][pP][sS][rR]\w*(, [r#l]|$)|fpscr))": "tests/e2e/test_cases.py",
}

# Words that random drawing would hardly ever find among all the system registers. Rt is the low five bits.
A64_STATUS_MOVES = [base | read << 21 for base in (0xd51b4200, 0xd51b4400, 0xd51b4420) for read in (0, 1)]

# (instruction set, mask, value): unallocated words that QEMU 7.2 executes, or dies on.
MISDECODED = [
    ("a64", 0x8f7e0c00, 0x0e780800),  # gaps among the FP16 two-register instructions
    ("a64", 0x8f7e0c00, 0x0e700800),  # and among the FP16 reductions
    ("a64", 0xbff8fc00, 0x2f00fc00),  # FMOV of an FP16 immediate with op set
]

# By text: allocated instructions that QEMU 7.2 gets wrong. test_qemu_bugs.py has the right results.
MISCOMPUTED = [
    r"fcvtzs h\d+, h\d+, #",
]

# QEMU 7.2 lets these go ahead at a misaligned address.
UNCHECKED_ALIGNMENT = r"ldapr"


def is_tested_elsewhere(text):
    return any(re.match(pattern, text) for pattern in ELSEWHERE)


def is_qemu_bug(isa, word, text):
    if text is None:
        return any(isa in isas and word & mask == value for isas, mask, value in MISDECODED)
    return any(re.match(pattern, text) for pattern in MISCOMPUTED)


def is_unchecked_alignment(text, detail):
    return "it faults, but should not; alignment fault" in detail and bool(re.match(UNCHECKED_ALIGNMENT, text))
