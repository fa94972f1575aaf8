"""Where halfstep differs from LLVM 19 on purpose. docs/verification.md lists the reasons."""

import re
from typing import NamedTuple


class Deliberate(NamedTuple):
    isas: str
    kinds: str  # of difference, as compare_llvm.py names them
    text: str  # a regular expression for the start of LLVM's text, or of ours if LLVM has none
    reason: str


DELIBERATE = [
    Deliberate("a64", "text", r"rprfm ", "Range prefetch is ARMv8.9's name for these unallocated PRFM hints."),
    Deliberate("a64", "unmarked", r"(ld|st)tr", "LLVM takes the unprivileged forms to write their base back."),
]


def is_deliberate(isa, kind, text):
    return any(isa in rule.isas and kind in rule.kinds.split() and re.match(rule.text, text) for rule in DELIBERATE)
