"""Where halfstep differs from LLVM 19 on purpose. docs/verification.md lists the reasons."""

import re
from typing import NamedTuple


class Deliberate(NamedTuple):
    isas: str
    kinds: str  # of difference, as compare_llvm.py names them
    text: str  # a regular expression for the start of either text
    reason: str


DELIBERATE = [
    Deliberate("a64", "missing", r"(mrs \w+,|msr) S0_|smst", "No system register has op0 = 0, and there is no SME."),
    Deliberate("a64", "text", r"(mrs \w+,|msr) S[23]_", "A system register that halfstep lacks is given by number."),
    Deliberate("a32 t32", "missing", r"(ldc|stc)(?!(..)? p14, c5,)", "ARMv8 keeps only `p14, c5` of LDC and STC."),
    Deliberate("a32 t32", "missing", r"vm(rs|sr).* fpinst", "ARMv8 has no FPINST or FPINST2."),
    Deliberate("a32 t32", "missing", r"vcvt\w*\.(f16\.[su]16|[su]16\.f16) .*#(1[7-9]|[23]\d)",
               "A 16-bit lane cannot have more than 16 fraction bits."),
    Deliberate("t32", "text", r"vcvt[bt]\.bf16|dcps", "LLVM drops or adds the condition of an IT block here."),
    Deliberate("t32", "unmarked", r"udf|__brkdiv0|trap|bkpt|hlt|esb|aut|pac|bti",
               "These are allowed where LLVM doubts them."),
    Deliberate("t32", "rejected", r"subs\w\w pc, lr|p?ssbb", "LLVM cannot assemble its own text in an IT block."),
    Deliberate("a64", "text", r"rprfm ", "Range prefetch is ARMv8.9's name for these unallocated PRFM hints."),
    Deliberate("a64", "unmarked", r"(ld|st)tr", "LLVM takes the unprivileged forms to write their base back."),
    Deliberate("a32", "unmarked", r".*, pc, (lsl|lsr|asr|ror|rrx)|(lsl|lsr|asr|ror|rrx)\w* \w+, pc",
               "The PC may be shifted by a constant."),
    Deliberate("a32", "unmarked", r"strd", "LLVM takes the low bits of the offset for a register."),
    Deliberate("a32", "changed", r"(add|sub)\w* \w+, pc, #\d+, #",
               "LLVM assembles these as ADR, with its own rotation."),
    Deliberate("t32", "changed", r"mul\w* (r[0-7]), \1, r[0-7]$",
               "In an IT block, LLVM swaps the factors so as to use the 16-bit encoding."),
    Deliberate("t32", "unmarked", r"(add|sub)[\w.]* sp, ", "ARMv8 allows SP as the destination, whatever the source."),
    Deliberate("a32 t32", "extra", r"nop", "The unallocated memory hints execute as NOP."),
]


def is_deliberate(isa, kind, texts):
    rules = (rule for rule in DELIBERATE if isa in rule.isas and kind in rule.kinds.split())
    return any(re.match(rule.text, text) for rule in rules for text in texts)
