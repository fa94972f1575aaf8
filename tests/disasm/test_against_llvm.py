"""The decoder agrees with LLVM, with every feature and with each alone. `make verify` tries far more words."""

import random
import re

import pytest

import compare_llvm
import instruction_words as words
from harness import ISAS, must_run

TRIPLES = {"a64": "aarch64", "a32": "armv8a", "t32": "thumbv8a"}
# Our features, then LLVM's for A64 and for AArch32, where some come only with a version of the architecture.
FEATURE_SETS = [
    ("", "", ""),
    ("crc lse", "crc lse", "crc"),
    ("aes lor dotprod", "aes lor dotprod", "aes dotprod"),
    ("sha2 rcpc bf16", "sha2 rcpc bf16", "sha2 bf16"),
    ("fp16 i8mm", "fullfp16 i8mm", "fullfp16 i8mm"),
    ("fp16 fhm", "fp16fml", "fp16fml"),
    ("rdm", "rdm", "v8.1a"),
    ("rdm dotprod fcma jscvt", "rdm dotprod complxnum jsconv", "v8.3a dotprod"),
]
# These depend on their operand, or are hints, or are tied by LLVM to EL3 or to a version of the architecture.
NOT_BY_FEATURE = r"v?(mrs|msr)|(sysl?|at|dc|ic|tlbi|setpan) |esb|smc|dcps3|bfc [wx]"


@pytest.mark.parametrize("isa", ISAS)
def test_allocation_and_text(isa):
    assert compare_llvm.main(["--isa", isa, "--count", "30", "--random", "10000"]) == 0


@pytest.mark.parametrize("isa", ISAS)
def test_a_missing_feature_makes_exactly_its_instructions_undefined(isa):
    generator = random.Random(1)
    drawn = [words.draw(isa, entry, generator) for entry in words.entries_of(isa) for _ in range(12)]
    cases = [(word, 0) for word in drawn if words.is_whole(isa, word) and (isa != "a32" or word >> 28 >= 14)]
    readings = zip(cases, words.disassemble(isa, cases), compare_llvm.read_with_llvm(isa, cases))
    texts = {case: ours.text for case, ours, theirs in readings
             if ours.text and ours == theirs and not ours.unpredictable and not re.match(NOT_BY_FEATURE, ours.text)}
    listing, named = "".join(f"{word:x}\n" for word, _ in texts), set()
    for ours, *theirs in FEATURE_SETS:
        cpu = "+".join(["cortex-a53+nocrc+noaes+nosha2", *ours.split()])
        features = ",+".join(["-crc,-aes,-sha2,+neon", *theirs[isa != "a64"].split()])
        by_llvm = compare_llvm.read_with_llvm(isa, texts, [f"-triple={TRIPLES[isa]}", f"-mattr={features}"])
        refusals = must_run(words.DRIVER, "refusals", isa, cpu, input=listing).stdout.splitlines()
        assert len(refusals) == len(texts)
        wrong = []
        for text, reading, refusal in zip(texts.values(), by_llvm, refusals):
            missing = set(re.findall(r"needs the (\w+) feature", refusal))
            named |= missing
            # LLVM reads some words as other instructions when it lacks the feature.
            if bool(missing) != (reading.text != text) or missing & set(ours.split()):
                wrong.append(f"{text}: {refusal or 'executed'}")
        assert not wrong, f"on {cpu}:\n" + "\n".join(wrong[:30])
    expected = {feature for ours, *_ in FEATURE_SETS for feature in ours.split()}
    assert named >= expected - (set() if isa == "a64" else {"lse", "lor", "rcpc"})
